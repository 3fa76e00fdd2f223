import { posix } from "node:path";
import { listed, POLICY_FILE, type StepPolicy } from "@veto/core";
import { matcherOf } from "@veto/globs";
import type { Side } from "@veto/workspace";
import { changedInPackage } from "../harness/package-json.ts";
import { DEFAULT_HARNESS, RUNNER_FIELDS, runnerPartOf } from "../harness/settings.ts";
import type { ChangedPath, Trees } from "../repository/change.ts";
import { type CheckDefinition, objecting, passing, skipped } from "./check.ts";

/** Objects to a change that edits how its own tests are run. */
export const harness: CheckDefinition<"repository"> = {
  name: "harness",
  needs: "repository",
  demandedBy: (policy) => policy.test !== undefined,
  mayBeSkipped: ({ test }, { merge_base }) => !merge_base || test?.harness?.length === 0,
  docs: { when: "`test` is set", reasons: ["harness_changed"] },
  async run({ policy: { test }, change: trees }) {
    if (!test || test.harness?.length === 0) return skipped("turned off by test.harness");
    if (!trees.base) return skipped("a root commit has no harness to keep");
    const isHarness = matcherOf(test.harness ?? DEFAULT_HARNESS);
    const edits: string[] = [];
    for (const change of trees.changes) {
      for (const path of new Set([change.from, change.to])) {
        if (path === undefined) continue;
        if (path === POLICY_FILE || isHarness(path)) edits.push(path);
        else edits.push(...(await editsWithin(path, change, trees, test)));
      }
    }
    if (edits.length === 0) return passing("the test runner's settings are untouched");
    return objecting("harness_changed", `the change edits how the tests are run: ${listed([...new Set(edits)])}`);
  },
};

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
