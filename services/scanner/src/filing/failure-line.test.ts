import { expect, test } from "vitest";
import { failureLine } from "./failure-line.ts";

test.each([
  ["# Subtest: adds\nnot ok 1 - adds up\n    not ok 2 - adds\r\n", "not ok 2 - adds"],
  ["  ✓ negates\n  ✕ adds (3 ms)\n", "✕ adds"],
  [" FAIL  test/calc.test.ts > calc > adds", "FAIL  test/calc.test.ts > calc > adds"],
  ["FAILED calc.py::adds - assert 1 == 2", "FAILED calc.py::adds"],
  ["ok 1 - adds\nnot ok 2 - negates", undefined],
  ["not ok 1 - token=abc adds\n", undefined],
])("in %j, the failure of `adds` reads %j", (log, line) => {
  expect(failureLine(Buffer.from(log), "adds")).toBe(line);
});
