import { expect, test } from "vitest";
import { linesRead } from "../testing/read.ts";
import { readJest } from "./jest.ts";

const read = (text) => linesRead(readJest, text);
const run = (name, status, more = {}) =>
  JSON.stringify({
    numTotalTests: 1,
    testResults: [{ name, assertionResults: [{ title: 'a } " {', status }] }],
    ...more,
  });

test("the results of each package are found among other output", async () => {
  const text = `{"level":30}\n${run("/tree/a/x.js", "passed")}\n> b@1 test\n${run("/tree/b/x.js", "disabled")}`;
  expect(await read(text)).toEqual(['a/x.js > a } " {: 1 passed', 'b/x.js > a } " {: 1 skipped']);
});

test("a run that fails although no test does has a stand-in", async () => {
  expect(await read(run("x.js", "passed", { success: false }))).toContain(
    "(outside any test): 1 failed (The run failed, although no test did.)",
  );
});

test.each([
  ["is other JSON", '{"success": true}', /no results/],
  ["is cut off", run("x.js", "passed").slice(0, -2), /cut off/],
  ["has an unknown status", run("x.js", "fine"), /assertionResults.0.status/],
  ["is of an interrupted run", run("x.js", "passed", { wasInterrupted: true }), /interrupted/],
])("a report that %s is invalid", async (_what, text, problem) => {
  await expect(read(text)).rejects.toMatchObject({ name: "InvalidReport", message: expect.stringMatching(problem) });
});
