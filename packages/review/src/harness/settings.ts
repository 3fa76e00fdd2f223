import { posix } from "node:path";
import { POLICY_FILE } from "@veto/core";

/** Files that a runner loads by their name alone, and that exist only to steer it. */
export const DEFAULT_HARNESS = [
  POLICY_FILE,
  "**/{conftest,sitecustomize,usercustomize}.py",
  "**/{pytest,.pytest}.{ini,toml}",
  "pytest.py",
  "**/.coveragerc",
  "**/{jest,vitest,ava}.{config,setup,workspace}.*",
  "**/karma.conf.*",
  "**/{.mocharc,.taprc,.nycrc,.c8rc}{,.*}",
  "**/mocha.opts",
  "node_modules/**",
];

/** The fields of a package.json that configure a runner. */
export const RUNNER_FIELDS = ["jest", "jest-junit", "mocha", "ava", "tap", "c8", "nyc"];

const pytestSections = (text: string): string =>
  text
    .split(/^(?=\[)/m)
    .filter((section) => /^\[(tool[.:])?(pytest|coverage)\b/.test(section))
    .join("");

const linesWith =
  (setting: RegExp) =>
  (text: string): string =>
    text
      .split("\n")
      .filter((line) => setting.test(line))
      .join("\n");

const viteWithTests = (text: string): string => (/\btest["']?\s*:/.test(text) ? text : "");

const SHARED_FILES: [name: RegExp, runnerPart: (text: string) => string][] = [
  [/^(pyproject\.toml|setup\.cfg|tox\.ini)$/, pytestSections],
  [/^\.npmrc$/, linesWith(/^\s*["']?(script-shell|node-options|shell-emulator)\b/)],
  [/^\.yarnrc(\.yml)?$/, linesWith(/^\s*["']?(yarn-path|yarnPath|script-shell)\b/)],
  [/^vite\.config\.\w+$/, viteWithTests],
];

/** For a file that has other jobs too, what picks out the part that steers the runner. */
export function runnerPartOf(path: string): ((text: string) => string) | undefined {
  const pick = SHARED_FILES.find(([name]) => name.test(posix.basename(path)))?.[1];
  return pick && ((text) => withoutLayout(pick(text)));
}

function withoutLayout(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"))
    .join("\n");
}
