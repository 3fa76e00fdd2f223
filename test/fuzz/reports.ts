import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  InvalidReport,
  isBelow,
  isBuildFailure,
  linesOfFile,
  MEASURES,
  readCoverage,
  readResults,
  tableOf,
} from "@veto/reports";

const RECORDINGS = "packages/reports/src/testing/recordings";
const OF_TESTS = ["junit", "tap", "go", "libtest", "jest"];
/** An input's first byte chooses one of these. */
const FORMATS = [...OF_TESTS, "istanbul", "lcov", "cobertura", "jacoco", "go-profile"];
const TREE = ["go.mod", "calc.js", "calc/calc.go", "calc/calc_test.go", "calc/src/lib.rs", "test/calc.test.js"];

export const seeds = () =>
  FORMATS.flatMap((format, index) =>
    readdirSync(join(RECORDINGS, format)).map(
      (name) => String.fromCharCode(index) + readFileSync(join(RECORDINGS, format, name)),
    ),
  );

/** A report is invalid, or gives values that fit a manifest. */
export async function fuzz(bytes) {
  const format = FORMATS[(bytes[0] ?? 0) % FORMATS.length];
  const text = bytes.subarray(1).toString();
  try {
    if (OF_TESTS.includes(format)) checkResults(await readResults({ format }, [text], "/tree", TREE));
    else checkCoverage(await readCoverage({ format: format.split("-")[0], changed_lines: 1 }, [text], "/tree"));
  } catch (error) {
    if (!(error instanceof InvalidReport)) throw error;
    assert.ok(error.message.length < 500, "the problem is short");
  }
}

function checkResults(results) {
  for (const test of results.values()) {
    const { suite, name, message = "", excerpt = "", file = "f", line = 1 } = test;
    assert.ok(test.passed + test.failed + test.skipped > 0, "a test has a status");
    assert.ok(Number.isSafeInteger(line) && line > 0, "a line is a whole number");
    assert.doesNotMatch(file, /^\/|(^|\/)\.\.(\/|$)|^\.?$|\p{Cc}/u);
    assert.doesNotMatch(suite + name + message, /\p{Cc}/u);
    assert.ok(Math.max(suite.length, name.length, message.length) <= 400 && excerpt.length <= 1500, "texts are short");
    assert.ok(
      [suite, name, message, excerpt, file].every((one) => one.isWellFormed()),
      "no character is cut in two",
    );
    tableOf(test);
    isBuildFailure(excerpt);
  }
}

function checkCoverage(coverage) {
  for (const ratio of MEASURES.flatMap((measure) => coverage[measure] ?? [])) {
    assert.ok(ratio.covered >= 0 && !isBelow({ covered: 1, total: 1 }, ratio), "at most everything is covered");
  }
  for (const path of TREE) linesOfFile(coverage, path, TREE);
}
