import { expect, test } from "vitest";
import { Overflow } from "./overflow.ts";
import { MAX_GROUPS, Tally } from "./tally.ts";

const sighting = (signature, origin) => ({
  source: "log",
  signature,
  count: 1,
  origins: [origin],
  evidence: [],
  lead: () => ({}),
});

test.each([1, 2])("a fault that is seen rarely is counted whole among noise that is seen %i times each", (times) => {
  const tally = new Tally();
  for (const round of ["a", "b", "c"]) {
    for (let n = 0; n < 2 * MAX_GROUPS * times; n++) tally.add(sighting(`${round} ${Math.floor(n / times)}`, `${n}`));
    tally.add(sighting("rare", round));
  }
  const groups = tally.groups();
  expect(groups[0]).toMatchObject({ signature: "rare", count: 3, origins: { length: 3 } });
  expect(groups.length).toBeLessThanOrEqual(MAX_GROUPS);
  expect(tally.overflowed).toBe(true);
});

test("the next cycle gets the best groups and all that were filed, with room to spare", () => {
  const tally = new Tally();
  for (let n = 0; n < MAX_GROUPS; n++) tally.add(sighting(`noise ${n}`, "one"));
  const [best, worst] = [tally.groups()[0], tally.groups().at(-1)];
  worst.filed = { task: "t", commit: "c", count: 1 };
  expect(tally.worthKeeping()).toHaveLength(MAX_GROUPS / 2);
  expect(tally.worthKeeping().slice(0, 2)).toEqual([worst, best]);
});

test("a crowded overflow forgets its rarest signature", () => {
  const overflow = new Overflow();
  const ids = Array.from({ length: 17 }, (_, n) => `${String(n).padStart(8, "0")}00000000`);
  for (const [n, id] of ids.entries()) overflow.set(id, { count: n === 5 ? 1 : 2, origins: [n + 1] });
  expect(ids.filter((id) => !overflow.get(id))).toEqual([ids[5]]);
  expect(overflow.get(ids[16])).toEqual({ count: 2, origins: [17] });
});
