import { expect, test } from "vitest";
import { looseIdentityOf, tableOf } from "./identity.ts";

const distinct = (keyOf, names) => new Set(names.map((name) => keyOf({ suite: "s", name }))).size;

test.each([
  ["at 2026-01-02T03:04:05.678Z", "at 2026-11-30T23:59:01.002Z"],
  ["on Mon Jan 05 2026 09:15:00 GMT+0000", "on Tue Feb 17 2026 21:01:59 GMT+0000"],
  ["on 1/5/2026, 9:15:00 AM", "on 12/17/2026, 11:01:59 PM"],
  ["TestAt/2026-01-02_03:04:05.1_+0000_UTC_m=+0.001", "TestAt/2026-01-03_13:04:05.27_+0000_UTC_m=+0.02"],
  ["stamp 1767225600123", "stamp 1767225600456"],
  ["user 8f14e45f-ceea-467f-a0e6-1b2c3d4e5f60", "user abcdefab-ceea-467f-a0e6-1b2c3d4e5f61"],
  ["commit 4f2a91c", "commit 0b77d1e"],
  ["seed 0.8376251094378", "seed 0.1200934857612"],
  ["listens on 127.0.0.1:40123", "listens on 127.0.0.1:39001"],
  ["as pid 812", "as pid 9001"],
  ["writes /tmp/a-Xy12/out", "writes /tmp/a-Qq90/out"],
  ["took 12ms", "took 1.5 s"],
  ["test_a[<Till object at 0x7f3a2c001230>]", "test_a[<Till object at 0x7f0011aabbc0>]"],
  ["[1] shop.Till@6d06d69c", "[1] shop.Till@7852e92"],
  ["is [32mgreen[39m", "is green", "is #x1B[1;32mgreen#x1B[0m"],
])("%j is the same test in another run", (...names) => {
  expect(distinct(looseIdentityOf, names)).toBe(1);
});

test.each([
  ["costs 500", "costs 750"],
  ["answers 404", "answers 503"],
  ["reads utf8", "reads utf16"],
  ["is decade", "is facade"],
  ["test_a[1]", "test_a[2]"],
])("%j and %j are two tests", (...names) => {
  expect(distinct(looseIdentityOf, names)).toBe(2);
});

test.each([
  [1, "test_costs[parcel0-250]", "test_costs[parcel1-[1, 2]]"],
  [1, "TestRows/empty", "TestRows/empty#01"],
  [1, "adds(int)[1]", "adds(int)[2] 5"],
  [2, "test_costs[1]", "test_ships[1]"],
  [2, "[api] reads", "[api] writes"],
  [2, "TestRows/empty", "TestRows/full"],
])("there are %i tables in %j and %j", (tables, ...names) => {
  expect(distinct(tableOf, names)).toBe(tables);
});
