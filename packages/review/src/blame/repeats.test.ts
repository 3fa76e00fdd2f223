import { expect, test } from "vitest";
import { repeat, untilSure, verdictOn } from "./repeats.ts";

/** mulberry32 */
function seeded(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), 61 | bits);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** A test that has failed once on the change, and fails each later run on a side at that side's rate. */
async function verdictAfterFailure(rates, random, { hasTime = () => true, ...traits } = {}) {
  const suspect = { head: { passed: 0, failed: 1 }, base: { passed: 0, failed: 0 }, ...traits };
  const run = async (side) => () => random() >= rates[side];
  await repeat([suspect], run, untilSure(hasTime));
  return { ...suspect, verdict: verdictOn(suspect) };
}

const REVIEWS = 20_000;

test.each([0.01, 0.1, 0.3, 0.45, 0.55, 0.65, 0.8, 0.9, 0.99])(
  "a test that fails %s of its runs is blamed on an innocent change under once in 1,000 reviews",
  async (rate) => {
    const random = seeded(1);
    const rates = { base: rate, head: rate };
    let blamed = 0;
    for (let review = 0; review < REVIEWS; review++) {
      if (random() >= rate) continue;
      // The worst case: what `select` leaves in doubt gets a second series of runs, on the whole suite.
      let { verdict } = await verdictAfterFailure(rates, random);
      if (verdict === "unstable" || verdict === "unproven") ({ verdict } = await verdictAfterFailure(rates, random));
      blamed += Number(verdict === "failed");
    }
    expect(blamed / REVIEWS).toBeLessThan(1 / 1000);
  },
);

test("a real failure is blamed after five pairs, and is not blamed if time is up before", async () => {
  const real = (plan) => verdictAfterFailure({ base: 0, head: 1 }, seeded(1), plan);
  expect(await real()).toMatchObject({ verdict: "failed", head: { failed: 6 }, base: { passed: 5 } });
  expect(await real({ hasTime: () => false })).toMatchObject({
    verdict: "unconfirmed",
    head: { failed: 2 },
    base: { passed: 1 },
  });
});

test("a pass on the change is unstable once the base has passed ten times", async () => {
  expect(await verdictAfterFailure({ base: 0, head: 0 }, seeded(1))).toMatchObject({
    verdict: "unstable",
    base: { passed: 10 },
  });
});

test("recorded passes stand in for runs of the base, but never for its one fresh pass", async () => {
  expect(await verdictAfterFailure({ base: 0, head: 1 }, seeded(1), { recordedPasses: 50 })).toMatchObject({
    verdict: "failed",
    head: { failed: 2 },
    base: { passed: 1 },
  });
  expect((await verdictAfterFailure({ base: 1, head: 1 }, seeded(1), { recordedPasses: 50 })).verdict).toBe("unproven");
});
