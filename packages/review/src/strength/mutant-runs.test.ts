import { expect, test } from "vitest";
import { MutantRuns } from "./mutant-runs.ts";

const GREEN = { ending: "exited", exitCode: 0, unexplained: false, log: Buffer.alloc(0), durationMs: 100 };
const LATE = { ...GREEN, ending: "timeout", exitCode: null, unexplained: true };
const EDITS = new Map([["a.js", { bytes: Buffer.from("broken"), executable: false }]]);

/** Mutants on a machine where they and the unbroken code take so many seconds. `limits` are those that they were given. */
function machineWhere({ broken, unbroken, timeout_s = 600 }) {
  const limits = [];
  const run = async ({ timeout_s }, { edits }) => {
    if (edits) limits.push(timeout_s);
    const seconds = edits ? broken : unbroken;
    return seconds > timeout_s ? LATE : { ...GREEN, durationMs: seconds * 1000 };
  };
  const steps = [{ step: { name: "test", run: "test", timeout_s }, head: GREEN }];
  const runs = new MutantRuns({ runners: { run } }, steps, "mutant");
  return { limits, fate: () => runs.fateOfEdits(EDITS) };
}
const fateWhere = (times) => machineWhere(times).fate();

test("a mutant that runs out of time is caught only if the unbroken code keeps the same limit", async () => {
  expect(await fateWhere({ broken: Infinity, unbroken: 1 })).toBe("caught");
  expect(await fateWhere({ broken: 30, unbroken: 30 })).toBe("survived");
  expect(await fateWhere({ broken: 11, unbroken: 9 })).toBe("survived");
  expect(await fateWhere({ broken: Infinity, unbroken: 30 })).toBe("caught");
  expect(await fateWhere({ broken: 45, unbroken: 30, timeout_s: 40 })).toBe("unclear");
  expect(await fateWhere({ broken: Infinity, unbroken: Infinity })).toBe("unclear");
});

test("once the unbroken code has been timed, the next mutant that loops is stopped sooner", async () => {
  const { fate, limits } = machineWhere({ broken: Infinity, unbroken: 0.5 });
  expect([await fate(), await fate(), limits]).toEqual(["caught", "caught", [10, 5]]);
});
