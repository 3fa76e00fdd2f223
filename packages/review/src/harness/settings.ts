import { posix } from "node:path";
import { POLICY_FILE } from "@veto/core";
import { parse as parseToml } from "smol-toml";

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

/** A runner, or another program that a step may run. */
export interface Tool {
  /** Matches a command that runs it. Default: any. */
  runBy?: RegExp;
  /** Globs of files that hold only its settings. */
  files?: string[];
  /** Its fields in a package.json. */
  fields?: string[];
  /** For each file that has other jobs too, what picks out the tool's part. */
  parts?: [name: RegExp, pick: (text: string) => unknown][];
}

const tables =
  (...paths: string[]) =>
  (text: string): unknown => {
    try {
      const document: unknown = parseToml(text, { integersAsBigInt: "asNeeded" });
      return paths.map((path) => path.split(".").reduce((table, key) => Object(table)[key], document));
    } catch {
      return text;
    }
  };

const matching =
  (pattern: RegExp) =>
  (text: string): string =>
    withoutLayout([...text.matchAll(pattern)].map(([match]) => match).join("\n"));

const sections = (names: string): ((text: string) => string) =>
  matching(new RegExp(`^\\[(?:tool:)?(?:${names})\\b.*(?:\\r?\\n(?!\\[).*)*`, "gm"));

/** A Python tool, whose settings may lie in any of the shared files. */
const inPython = (...names: string[]): Tool["parts"] => [
  [/^pyproject\.toml$/, tables(...names.map((name) => `tool.${name}`))],
  [/^(setup\.cfg|tox\.ini)$/, sections(names.join("|"))],
];

/** What every policy guards. */
export const RUNNERS: Tool[] = [
  { fields: ["jest", "jest-junit", "mocha", "ava", "tap", "c8", "nyc"], parts: inPython("pytest", "coverage") },
  {
    parts: [
      [/^\.npmrc$/, matching(/^[ \t]*["']?(script-shell|node-options|shell-emulator)\b.*/gm)],
      [/^\.yarnrc(\.yml)?$/, matching(/^[ \t]*["']?(yarn-path|yarnPath|script-shell)\b.*/gm)],
      [/^vite\.config\.\w+$/, (text) => (/\btest["']?\s*:/.test(text) ? withoutLayout(text) : "")],
    ],
  },
];

/** What `version: 2` guards as well, where the policy's commands reach the tool. */
export const TOOLS: Tool[] = [
  { files: ["**/node_modules/**", "**/*.pth", "**/*.{dist,egg}-info/entry_points.txt", "**/.pnpmfile.*"] },
  { parts: [[/^pyproject\.toml$/, tables("project.entry-points.pytest11")]] },
  {
    runBy: /\b(tsc|tsgo|tsd|tstyche|tsx|ts-node|ts-mocha|ts-jest)\b/,
    files: ["**/{ts,js}config{,.*}.json"],
    fields: ["tsd"],
  },
  { runBy: /\b(jest|babel)\b/, files: ["**/{babel.config.*,.babelrc,.babelrc.*,.swcrc}"], fields: ["babel"] },
  {
    runBy: /\beslint\b/,
    files: ["**/{eslint.config.*,.eslintrc,.eslintrc.*,.eslintignore}"],
    fields: ["eslintConfig", "eslintIgnore"],
  },
  { runBy: /\b(standard|xo)\b/, files: ["**/xo.config.*"], fields: ["standard", "xo"] },
  { runBy: /\bbiome\b/, files: ["**/biome.{json,jsonc}"] },
  { runBy: /\boxlint\b/, files: ["**/.oxlintrc.*"] },
  {
    runBy: /\bprettier\b/,
    files: ["**/{.prettierrc,.prettierrc.*,prettier.config.*,.prettierignore}"],
    fields: ["prettier"],
  },
  { runBy: /\bturbo\b/, files: ["**/turbo.{json,jsonc}"] },
  { runBy: /\bpatch-package\b/, files: ["patches/**"] },
  { runBy: /\bruff\b/, files: ["**/{,.}ruff.toml"], parts: inPython("ruff") },
  { runBy: /\bmypy\b/, files: ["**/{,.}mypy.ini"], parts: inPython("mypy") },
  { runBy: /\bpyright\b/, files: ["**/pyrightconfig.json"], parts: inPython("pyright") },
  {
    runBy: /\b(flake8|pylint|black)\b/,
    files: ["**/{.flake8,.pylintrc,pylintrc}"],
    parts: inPython("flake8", "pylint", "black"),
  },
  { runBy: /\b(tox|nox)\b/, files: ["tox.{ini,toml}", "noxfile.py"], parts: inPython("tox") },
  { runBy: /\bgo\b/, files: ["**/go.env"], parts: [[/^go\.(mod|work)$/, matching(/^.*=>[ \t]*[./].*/gm)]] },
  { runBy: /\b(golangci-lint|staticcheck)\b/, files: ["**/{.golangci.*,staticcheck.conf}"] },
  {
    runBy: /\bcargo\b/,
    files: ["**/.cargo/config{,.toml}", "**/{,.}{clippy,rustfmt}.toml", "**/.config/nextest.toml"],
    parts: [
      [
        /^Cargo\.toml$/,
        tables(
          "patch",
          "lints",
          "workspace.lints",
          "test",
          "lib.test",
          "lib.doctest",
          "lib.harness",
          "package.autotests",
          "profile.test",
          "profile.dev",
        ),
      ],
    ],
  },
  {
    runBy: /\b(mvnw?|gradlew?)\b/,
    files: [
      "**/{junit-platform.properties,checkstyle.xml}",
      "**/src/test/resources/META-INF/services/**",
      ".mvn/{*.config,extensions.xml}",
    ],
    parts: [
      [
        /^pom\.xml$/,
        (text) => [testPluginsOf(text), matching(/<(skipTests|maven\.test\.[\w.]+|testSourceDirectory)>[^<]*/g)(text)],
      ],
      [/\.gradle(\.kts)?$/, matching(/^(?:tasks\b.*[tT]est|test\b).*(?:\r?\n[ \t].*)*/gm)],
    ],
  },
];

/** The settings of Maven's test runners, whose versions may change freely. */
function testPluginsOf(pom: string): string[] {
  return pom
    .split(/<\/?plugin>/)
    .filter((part) => /maven-(surefire|failsafe)-plugin/.test(part))
    .map((part) => part.replace(/<version>[^<]*<\/version>|\s/g, ""));
}

/** The parts of a file that steer these tools. Undefined if the file is none of theirs. */
export function partsOf(path: string, text: string, tools: Tool[]): unknown[] | undefined {
  const parts = tools.flatMap(({ parts = [] }) => parts).filter(([name]) => name.test(posix.basename(path)));
  return parts.length > 0 ? parts.map(([, pick]) => pick(text)) : undefined;
}

export function withoutLayout(text: string): string {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !/^(#|\/\/)/.test(line))
    .join("\n");
}
