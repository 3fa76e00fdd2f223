import { posix } from "node:path";
import { counted } from "@veto/core";
import { countOf, type Results, type TestResult, timesRun } from "@veto/reports";
import type { Run } from "@veto/workspace";
import type { Inputs } from "./inputs.ts";

const totalOf = (test: TestResult): number => timesRun(test) + test.skipped;

export function countTests(results: Results | undefined): number {
  return [...(results?.values() ?? [])].reduce((sum, test) => sum + totalOf(test), 0);
}

/** Whether the report says of each result which test file gave it. Namesakes in two files share one entry. */
export function namesItsFiles(results: Results, { tests }: Inputs): boolean {
  return [...results.values()].every(
    ({ file = "", ...test }) => tests.has(file) && (totalOf(test) === 1 || test.suite.includes(posix.basename(file))),
  );
}

export function resultsOfFiles(results: Results, files: readonly string[]): Results {
  const wanted = new Set(files);
  return new Map([...results].filter(([, { file = "" }]) => wanted.has(file)));
}

/** What is left of a whole run's results without those of a part of it. Undefined if that is not clearly a part. */
export function subtract(whole: Results, part: Results): Results | undefined {
  const rest = new Map(whole);
  for (const [identity, taken] of part) {
    const test = rest.get(identity);
    if (!test) return undefined;
    const [total, skipped] = [totalOf(test) - totalOf(taken), test.skipped - taken.skipped];
    if (total < 0 || (total > 0 && (skipped < 0 || skipped > total || test.failed > taken.failed))) return undefined;
    if (total === 0) rest.delete(identity);
    else rest.set(identity, { ...test, passed: total - skipped, failed: 0, skipped });
  }
  return [...rest.values()].some(({ failed }) => failed > 0) ? undefined : rest;
}

/** The results of several runs of different test files. */
export function joinResults(parts: Iterable<Results>): Results {
  const results: Results = new Map();
  for (const part of parts) {
    for (const [identity, test] of part) {
      const other = results.get(identity);
      const sum = (status: "passed" | "failed" | "skipped"): number => test[status] + (other?.[status] ?? 0);
      const counts = { passed: sum("passed"), failed: sum("failed"), skipped: sum("skipped") };
      results.set(identity, { ...(other?.failed ? other : test), ...counts });
    }
  }
  return results;
}

/** A run without some test files, with the results that those gave in `earlier`. */
export function withKept(run: Run, kept: Results, hidden: readonly string[], earlier: Run): Run {
  const files = counted(hidden.length, "test file did", "test files did");
  const note = `[veto] ${files} not run, since all that they read is as it was when they last passed.\n`;
  return {
    ...run,
    trace: undefined,
    cached: true,
    reused: countTests(kept),
    log: Buffer.concat([run.log, Buffer.from(`\n${note}`)]),
    durationMs: Math.max(run.durationMs, earlier.durationMs),
    report: { value: joinResults([kept, run.report?.value ?? new Map()]) },
  };
}

/** An earlier run, as the result of one that is not made. */
export function asReused(run: Run, { confirmsFailures = true } = {}): Run {
  const results = run.report?.value ?? new Map();
  const failed = countOf(results, "failed");
  const what = failed > 0 && confirmsFailures ? "Only the failing files of this ran again" : "This did not run";
  const note = `[veto] ${what}, since all that it read is as it was for this earlier run:\n`;
  const log = Buffer.concat([Buffer.from(note), run.log]);
  return { ...run, log, cached: true, reused: countTests(results) - failed };
}
