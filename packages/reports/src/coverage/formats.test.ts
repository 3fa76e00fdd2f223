import { expect, test } from "vitest";
import { readCobertura } from "./cobertura.ts";
import { readIstanbul } from "./istanbul.ts";
import { readLcov } from "./lcov.ts";
import { floorRatio, isBelow } from "./measures.ts";

const of = (covered, total) => ({ covered, total });

test("istanbul's full report is counted item by item", () => {
  const at = (line) => ({ start: { line } });
  const file = {
    statementMap: { 0: at(1), 1: at(1), 2: at(2) },
    s: { 0: 1, 1: 0, 2: 0 },
    f: { 0: 3 },
    b: { 0: [1, 0] },
  };
  expect(readIstanbul(JSON.stringify({ a: file, b: file }))).toEqual({
    statements: of(2, 6),
    lines: of(2, 4),
    functions: of(2, 2),
    branches: of(2, 4),
  });
});

test("lcov's records of one file add up, and its claimed totals are ignored", () => {
  const first =
    "TN:\nSF:a.js\nFNDA:1,constructor\nFNDA:0,constructor\nDA:1,1\nDA:2,0\nDA:3,0\nBRDA:1,0,0,-\nBRDA:1,0,1,2\nLH:3\n";
  const text = `${first}end_of_record\nSF:a.js\nDA:2,4,sum\nend_of_record\n`.replaceAll("\n", "\r\n");
  expect(readLcov(text)).toEqual({ statements: of(2, 3), lines: of(2, 3), functions: of(1, 2), branches: of(1, 2) });
});

test("lcov tells no branches from branches not measured", () => {
  expect(readLcov("SF:a\nDA:1,1\nBRF:0\nFNF:0\nend_of_record").branches).toEqual(of(0, 0));
  expect(readLcov("SF:a\nDA:1,1\nend_of_record").branches).toBeUndefined();
});

test("Cobertura's lines count once, and its rates are ignored", async () => {
  const xml = `<!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage line-rate="1"><class><methods>
    <method><lines><line number="1" hits="2"/></lines></method><method hits="0"/></methods>
    <lines><line number="1" hits="2" condition-coverage="50% (1/2)"/><line number="2" hits="0"/></lines></class></coverage>`;
  expect(await readCobertura(xml)).toEqual({
    statements: of(1, 2),
    lines: of(1, 2),
    functions: of(1, 2),
    branches: of(1, 2),
  });
});

test.each([
  ["JSON that is cut off", readIstanbul, '{"total":'],
  ["a summary that covers more than there is", readIstanbul, '{"total":{"lines":{"covered":2,"total":1}}}'],
  ["lcov that is cut off", readLcov, "SF:a\nDA:1,1\n"],
  ["lcov with a record inside another", readLcov, "SF:a\nSF:b\nend_of_record\n"],
  ["lcov with a broken line", readLcov, "SF:a\nDA:1\nend_of_record\n"],
  ["a Cobertura line without hits", readCobertura, "<coverage><line/></coverage>"],
])("%s is invalid", async (_what, read, text) => {
  await expect(async () => read(text)).rejects.toMatchObject({ name: "InvalidReport" });
});

test("every floor in tenths is met exactly by its own count, and missed by one less", () => {
  for (let tenths = 1; tenths <= 1000; tenths++) {
    expect(isBelow(of(tenths, 1000), floorRatio(tenths / 10))).toBe(false);
    expect(isBelow(of(tenths * 1e6 - 1, 1e9), floorRatio(tenths / 10))).toBe(true);
  }
});
