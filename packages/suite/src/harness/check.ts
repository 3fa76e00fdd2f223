import { posix } from "node:path";
import type { Check, StepPolicy } from "@veto/core";
import { listed } from "@veto/core";
import { matcherOf } from "@veto/globs";
import type { ChangedPath, Side, Trees } from "../contract.ts";
import { changedInPackage } from "./package-json.ts";
import { DEFAULT_HARNESS, RUNNER_FIELDS, runnerPartOf } from "./settings.ts";

/** Objects to a change that edits how its own tests are run. */
export async function checkHarness(trees: Trees, test: StepPolicy): Promise<Check> {
  const check = { name: "harness", objections: [] };
  if (test.harness?.length === 0) return { ...check, message: "turned off by test.harness", skipped: true };
  if (!trees.hasBase) return { ...check, message: "a root commit has no harness to keep", skipped: true };

  const isHarness = matcherOf(test.harness ?? DEFAULT_HARNESS);
  const edits: string[] = [];
  for (const change of trees.changes) {
    for (const path of new Set([change.from, change.to])) {
      if (path === undefined) continue;
      if (isHarness(path)) edits.push(path);
      else edits.push(...(await editsWithin(path, change, trees, test)));
    }
  }
  if (edits.length === 0) return { ...check, message: "the test runner's settings are untouched" };
  const message = `the change edits how the tests are run: ${listed([...new Set(edits)])}`;
  return { ...check, message, objections: [{ code: "harness_changed", message }] };
}

/** The edits to the runner's part of a file that also holds other things, such as a version. */
async function editsWithin(path: string, change: ChangedPath, trees: Trees, test: StepPolicy): Promise<string[]> {
  const text = async (side: Side): Promise<string> => new TextDecoder().decode(await trees.read(side, path));
  const byDefault = test.harness === undefined;
  if (posix.basename(path) === "package.json") {
    // A workspace or a fixture that comes or goes takes its own scripts along, and alters nobody else's.
    if (path.includes("/") && change.from !== change.to) return [];
    const names = changedInPackage(await text("base"), await text("head"), test.run, byDefault ? RUNNER_FIELDS : []);
    return names.map((name) => `${path} (${name})`);
  }
  const runnerPart = byDefault && runnerPartOf(path);
  if (!runnerPart || runnerPart(await text("base")) === runnerPart(await text("head"))) return [];
  return [`${path} (the runner's settings)`];
}
