import { expect, onTestFinished, test, vi } from "vitest";
import { BaseRuns } from "./base-runs.ts";

const runOf = (fields = {}) => ({ ending: "exited", exitCode: 0, log: Buffer.alloc(0), unexplained: false, ...fields });
const USUAL = { fresh: false, signal: undefined };

async function isCached(runs, key, run = runOf(), options = USUAL) {
  return (await runs.get(key, options, async () => run)).cached === true;
}

test("reviews that overlap wait for one run", async () => {
  const [runs, make] = [new BaseRuns(), vi.fn(async () => runOf())];
  for (let round = 0; round < 3; round++) await Promise.all([1, 2, 3].map(() => runs.get("a", USUAL, make)));
  expect(make).toHaveBeenCalledOnce();
});

test("a run serves one base, for ten minutes, and never where a fresh one is asked for", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const runs = new BaseRuns();
  const after = (minutes, key) => vi.advanceTimersByTime(minutes * 60_000) && isCached(runs, key);
  expect([await after(0, "a"), await after(9, "a"), await after(0, "b"), await after(2, "a")]).toEqual([
    false,
    true,
    false,
    false,
  ]);
  expect(await isCached(runs, "a", runOf(), { ...USUAL, fresh: true })).toBe(false);
});

test("a run that did not come to its own end is not kept", async () => {
  const runs = new BaseRuns();
  expect([await isCached(runs, "a", runOf({ ending: "timeout" })), await isCached(runs, "a")]).toEqual([false, false]);
});

test("the oldest run goes when they grow large", async () => {
  const [runs, large] = [new BaseRuns(), runOf({ log: Buffer.alloc(35e6) })];
  const seen = [];
  for (const key of ["a", "b", "b", "a"]) seen.push(await isCached(runs, key, large));
  expect(seen).toEqual([false, false, true, false]);
});

test("a review that waits takes over when the one that runs the base fails, and can be aborted by itself", async () => {
  const [runs, controller] = [new BaseRuns(), new AbortController()];
  let fail = () => {};
  const leader = runs.get("a", USUAL, () => new Promise((_, reject) => (fail = reject)));
  const impatient = runs.get("a", { fresh: false, signal: controller.signal }, async () => runOf());
  const patient = runs.get("a", USUAL, async () => runOf({ exitCode: 7 }));
  controller.abort(new Error("cancelled"));
  await expect(impatient).rejects.toThrow("cancelled");
  fail(new Error("lost"));
  await expect(leader).rejects.toThrow("lost");
  expect(await patient).toMatchObject({ exitCode: 7 });
});
