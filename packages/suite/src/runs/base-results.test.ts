import { expect, onTestFinished, test, vi } from "vitest";
import { createJudge } from "../judge.ts";
import { judged, tap, trialOf } from "../testing/trial.ts";

const GREEN = { base: { out: tap("a") }, policy: { test: { run: "cat out", report: { format: "tap" } } } };

test("50 green changes on one base cost 51 runs, however they overlap", async () => {
  const [judge, trial] = [createJudge(), await trialOf(GREEN)];
  for (let round = 0; round < 10; round++) await Promise.all(Array.from({ length: 5 }, () => judge.judge(trial)));
  expect(trial.ran).toHaveLength(51);
  expect(trial.hits.filter((hit) => !hit)).toHaveLength(1);
});

test("a result serves one base, for ten minutes", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const judge = createJudge();
  const hitAfter = async (minutes, baseKey) => {
    vi.advanceTimersByTime(minutes * 60_000);
    return (await judged({ ...GREEN, baseKey }, judge)).hits[0];
  };
  expect([await hitAfter(0, "a"), await hitAfter(9, "a"), await hitAfter(0, "b"), await hitAfter(1, "a")]).toEqual([
    false,
    true,
    false,
    false,
  ]);
});

test("the oldest result goes when the results grow large", async () => {
  const judge = createJudge();
  const policy = { test: { run: "cat out || exit; head -c 35000000 /dev/zero" }, limits: { log_mb: 64 } };
  const hit = async (baseKey) => (await judged({ ...GREEN, head: { out: null }, policy, baseKey }, judge)).hits[0];
  expect([await hit("a"), await hit("b"), await hit("b"), await hit("a")]).toEqual([false, false, true, false]);
});

test("a timeout is held against a fresh run of the base", async () => {
  const judge = createJudge();
  const policy = { test: { run: "cat out || sleep 60", report: { format: "tap" }, timeout_s: 2 } };
  await judged({ ...GREEN, policy }, judge);
  expect(await judged({ ...GREEN, policy, head: { out: null } }, judge)).toMatchObject({
    codes: ["tests_timed_out"],
    hits: [false],
  });
});

/** One review that holds the base's run until `release`, and another that waits for it. */
async function leaderAndWaiter() {
  const judge = createJudge();
  const controllers = { leader: new AbortController(), waiter: new AbortController() };
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const beforeRun = (label) => label === "tests:base" && held;
  const first = await trialOf({ ...GREEN, beforeRun, signal: controllers.leader.signal });
  const second = await trialOf({ ...GREEN, signal: controllers.waiter.signal });
  const leader = judge.judge(first);
  await expect.poll(() => first.ran).toContain("tests:base");
  const waiter = judge.judge(second);
  await expect.poll(() => second.attached).toHaveProperty("test_log");
  return { leader, waiter, controllers, release };
}

test("a review that waits for the base takes over when the one that runs it is aborted", async () => {
  const { leader, waiter, controllers, release } = await leaderAndWaiter();
  controllers.leader.abort(new Error("cancelled"));
  release();
  await expect(leader).rejects.toThrow("cancelled");
  expect((await waiter).checks).toMatchObject([{ objections: [] }]);
});

test("a review that waits for the base can be aborted by itself", async () => {
  const { leader, waiter, controllers, release } = await leaderAndWaiter();
  controllers.waiter.abort(new Error("cancelled"));
  await expect(waiter).rejects.toThrow("cancelled");
  release();
  expect((await leader).checks).toMatchObject([{ objections: [] }]);
});
