import { expect, test } from "vitest";
import { linesRead, resultsOf } from "../testing/read.ts";
import { isBuildFailure } from "./build-failure.ts";
import { readJunit } from "./junit.ts";

test.each([
  "src/a.ts(3,5): \x1b[91merror\x1b[0m TS2322: Type 'string' is not assignable",
  "Error: Transform failed with 1 error:",
  "IndentationError: unexpected indent",
  "./a.go:3:5: undefined: x",
  "error[E0308]: mismatched types",
  "[ERROR] /tree/src/main/java/A.java:[3,5] error: ';' expected",
  "Execution failed for task ':app:compileJava'.",
])("%j is a failed build", (log) => {
  expect(isBuildFailure(`> test\n${log}\n`)).toBe(true);
});

test.each([
  "SyntaxError: Unexpected token } in JSON at position 3",
  "expected function to throw SyntaxError: bad input",
  "    a_test.go:8: got 4",
  "error: test failed, to rerun pass `--lib`",
])("%j is a failed test", (log) => {
  expect(isBuildFailure(log)).toBe(false);
});

test.each([
  ["src/a.ts:3:5 - error TS2322: no", "src/a.ts:3:5 - error TS2322: no (src/a.ts:3)"],
  ["Error: Transform failed with 1 error:\n/tree/src/a.ts:3:5: ERROR: no", /ERROR: no \(src\/a.ts:3\)/],
])("the stand-in for %j names the source file", async (text, message) => {
  const xml = `<testcase classname="a.test.ts" name="a.test.ts"><failure>${text}</failure></testcase>`;
  expect((await linesRead(readJunit, xml))[0]).toMatch(message);
});

test("an excerpt has at most 20 lines, and only the first 1,000 failures have one", async () => {
  const failure = (_, index) => `<testcase name="t${index}"><failure>${"no\n".repeat(30)}</failure></testcase>`;
  const tests = [
    ...(
      await resultsOf(readJunit, `<testsuite>${Array.from({ length: 1001 }, failure).join("")}</testsuite>`)
    ).values(),
  ];
  expect([tests[999].excerpt, tests[1000].excerpt]).toEqual([`${"no\n".repeat(19)}…`, undefined]);
});
