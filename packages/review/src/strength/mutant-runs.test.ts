import { expect, test } from "vitest";
import { MutantRuns } from "./mutant-runs.ts";

const GREEN = { ending: "exited", exitCode: 0, unexplained: false, log: Buffer.alloc(0), durationMs: 100 };
const LATE = { ...GREEN, ending: "timeout", exitCode: null, unexplained: true };
const EDITS = new Map([["a.js", { bytes: Buffer.from("broken"), executable: false }]]);

/** The mutant's fate on a machine where it and the unbroken code take so many seconds. */
function fateWhere({ broken, unbroken }) {
  const run = async ({ timeout_s }, { edits }) => ((edits ? broken : unbroken) > timeout_s ? LATE : GREEN);
  const steps = [{ step: { name: "test", run: "test", timeout_s: 600 }, head: GREEN }];
  return new MutantRuns({ runners: { run } }, steps, "mutant").fateOfEdits(EDITS);
}

test("a mutant that runs out of time is caught only if the unbroken code keeps the same limit", async () => {
  expect(await fateWhere({ broken: Infinity, unbroken: 1 })).toBe("caught");
  expect(await fateWhere({ broken: 30, unbroken: 30 })).toBe("survived");
  expect(await fateWhere({ broken: Infinity, unbroken: 30 })).toBe("unclear");
});
