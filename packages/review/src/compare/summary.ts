import type { NamedTests, TestSummary } from "@veto/core";
import { countOf, fullName, type Results, type TestResult } from "@veto/reports";
import type { Comparison } from "./compare.ts";

const NAMES_IN_MANIFEST = 20;
const BATCH = 200;

type Entry = NamedTests["first"][number];
type Lists = Record<"newly_failing" | "failing_on_base" | "fixed" | "removed" | "renamed" | "flaky", Entry[]>;

const briefOf = ({ suite, name, message }: TestResult): Entry => ({
  name,
  ...(suite !== "" && { suite }),
  ...(message !== undefined && { message }),
});

function entryOf(test: TestResult): Entry {
  const { file, line, excerpt } = test;
  return { ...briefOf(test), ...(file && { file }), ...(line && { line }), ...(excerpt && { excerpt }) };
}

/** The part for the manifest, and the whole for the blob `test_results`. */
export function summarize(head: Results, comparison: Comparison, reused = 0): { tests: TestSummary; blob: Buffer } {
  const lists: Lists = {
    newly_failing: comparison.newlyFailing.map(entryOf),
    failing_on_base: comparison.failingOnBase.map(entryOf),
    fixed: comparison.fixed.map(entryOf),
    removed: comparison.removed.map(entryOf),
    renamed: comparison.renamed.map(([from, to]) => entryOf({ ...to, message: `was ${fullName(from)}` })),
    flaky: comparison.flaky.map((test) => ({ ...entryOf(test), side: test.side })),
  };
  const [passed, failed, skipped] = [countOf(head, "passed"), countOf(head, "failed"), countOf(head, "skipped")];
  const counts = { total: passed + failed + skipped, passed, failed, skipped };
  return {
    tests: {
      ...counts,
      reused,
      newly_failing: firstOf(lists.newly_failing),
      failing_on_base: firstOf(lists.failing_on_base),
      fixed: firstOf(lists.fixed),
      removed: firstOf(lists.removed),
      renamed: firstOf(lists.renamed),
      flaky: firstOf(lists.flaky),
    },
    blob: withEveryTest({ schema: "veto.test-results.v1", ...counts, ...lists }, [...head.values()]),
  };
}

/** The JSON of `fields` and `tests`, made in batches so that a large suite is never held twice over. */
function withEveryTest(fields: object, tests: TestResult[]): Buffer {
  const parts = [Buffer.from(`${JSON.stringify(fields).slice(0, -1)},"tests":[`)];
  for (let start = 0; start < tests.length; start += BATCH) {
    const batch = tests.slice(start, start + BATCH).map((test) => ({ ...briefOf(test), status: statusOf(test) }));
    parts.push(Buffer.from((start > 0 ? "," : "") + JSON.stringify(batch).slice(1, -1)));
  }
  return Buffer.concat([...parts, Buffer.from("]}")]);
}

function statusOf({ passed, failed, flaky }: TestResult): string {
  if (failed > 0) return "failed";
  if (flaky) return "flaky";
  return passed > 0 ? "passed" : "skipped";
}

/** In the order of their names, which a replay shares. */
function firstOf(entries: Entry[]): NamedTests {
  const order = (one = "", other = ""): number => Number(one > other) - Number(one < other);
  const sorted = entries.toSorted((one, other) => order(one.suite, other.suite) || order(one.name, other.name));
  return { count: entries.length, first: sorted.slice(0, NAMES_IN_MANIFEST) };
}
