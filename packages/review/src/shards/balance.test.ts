import { expect, test } from "vitest";
import { balance, learn } from "./balance.ts";

const FILES = Array.from({ length: 64 }, (_, n) => `test/${n}.js`);

test.each([1, 7, 64, 100])("every file is in exactly one of %i shards, and none is empty", (count) => {
  const shards = balance(
    FILES,
    count,
    new Map([
      ["test/3.js", 50],
      ["gone.js", 9],
    ]),
  );
  expect(shards.flat().sort()).toEqual(FILES.toSorted());
  expect(shards.map((files) => files.length > 0)).toEqual(Array(Math.min(count, 64)).fill(true));
});

test("the times of whole shards are enough to spread slow files apart", () => {
  // The first split puts all of them in one shard.
  const realMs = (files) => files.reduce((sum, file) => sum + (FILES.indexOf(file) % 16 === 0 ? 2000 : 100), 0);
  let times = new Map();
  const longest = Array.from({ length: 6 }, () => {
    const shards = balance(FILES, 8, times).map((files) => ({ files, durationMs: realMs(files) }));
    times = learn(times, shards);
    return Math.max(...shards.map(({ durationMs }) => durationMs));
  });
  expect(longest[0]).toBe(8400);
  expect(longest.at(-1)).toBeLessThanOrEqual(2300);
});
