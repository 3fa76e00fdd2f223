import { fullName, identityOf, looseIdentityOf, NESTED, type Results, type TestResult, timesRun } from "@veto/reports";
import type { TestDiff } from "@veto/syntax";
import type { ChangedPath } from "../repository/change.ts";
import { movesAmong } from "../test-side/diff.ts";
import { mergedAmong, moduleOf, type Pair, pairBy, pairRenames, type Unmatched } from "./renames.ts";

export interface Comparison {
  newlyFailing: TestResult[];
  /** These fail on both sides. */
  failingOnBase: TestResult[];
  fixed: TestResult[];
  removed: TestResult[];
  renamed: Pair[];
  /** `side` is `base` for a test that flakes without the change too. */
  flaky: (TestResult & { side: "base" | "head" })[];
  /** What a test of the change was on the base. */
  onBase(test: TestResult): TestResult | undefined;
}

/** What the sources say of the tests. */
export interface Edits {
  changes: ChangedPath[];
  diff(): Promise<TestDiff>;
}

/** Compares two whole reports by identity. The sources are read only if a test seems to be gone. */
export async function compare(base: Results, head: Results, edits: Edits): Promise<Comparison> {
  const added = surplus(head, base);
  const missing = surplus(base, head);
  const isSuperseded = supersededAmong(added, edits);
  const superseded = new Set(missing.filter(({ test }) => isSuperseded(test)));
  const gone = missing.filter((entry) => !superseded.has(entry));
  // A test that is now skipped has not gone anywhere.
  const absent = gone.filter(({ test }) => (head.get(identityOf(test))?.skipped ?? 0) <= test.skipped);
  const same = pairBy(absent, added, looseIdentityOf);
  const diff = absent.some(({ count }) => count > 0) ? await edits.diff() : undefined;
  const renamed = diff ? pairRenames(absent, added, diff, movesAmong(edits.changes)) : [];
  // A runner reports a failure once more for each of its own retries, and for a teardown that fails after it.
  const wasRepeated = (test: TestResult): boolean =>
    diff?.lost.length === 0 && test.failed > 0 && timesRun(head.get(identityOf(test))) >= Math.max(1, test.passed);
  const isMerged = diff && mergedAmong(head, diff);

  const formerly = new Map([...same, ...renamed].map(([from, to]) => [to, from]));
  const onBase = (test: TestResult): TestResult | undefined => base.get(identityOf(test)) ?? formerly.get(test);
  const comparison: Comparison = {
    newlyFailing: [],
    failingOnBase: [],
    fixed: [...superseded].map(({ test }) => test).filter((test) => test.failed > 0),
    removed: gone
      .filter(({ count, test }) => count > 0 && !wasRepeated(test) && !isMerged?.(test))
      .map(({ test }) => test),
    renamed,
    flaky: [],
    onBase,
  };
  for (const test of head.values()) {
    const old = onBase(test);
    if (test.flaky || old?.flaky) comparison.flaky.push({ ...test, side: old?.flaky ? "base" : "head" });
    if (test.failed > (old?.failed ?? 0)) comparison.newlyFailing.push(test);
    else if (test.failed > 0) comparison.failingOnBase.push(test);
    else if (old?.failed && test.passed > old.passed) comparison.fixed.push(test);
  }
  return comparison;
}

/** The tests that ran more often in `one` than in `other`. */
function surplus(one: Results, other: Results): Unmatched[] {
  const entries: Unmatched[] = [];
  for (const [identity, test] of one) {
    const count = timesRun(test) - timesRun(other.get(identity));
    if (count > 0) entries.push({ test, count });
  }
  return entries;
}

/** Tells the entries that leave a report when all is well: a fixed hook or file, or a test that now has subtests. */
function supersededAmong(added: Unmatched[], { changes }: Edits): (test: TestResult) => boolean {
  const edited = new Set(changes.flatMap(({ from, to }) => (from === to ? (to ?? []) : [])));
  const vacated = new Set(
    changes.flatMap(({ from, to }) => (from !== undefined && from !== to ? [from, moduleOf(from)] : [])),
  );
  const parents = new Set<string>();
  for (const suite of new Set(added.map(({ test }) => test.suite))) {
    const parts = suite.split(NESTED);
    for (let depth = 1; depth <= parts.length; depth++) parents.add(parts.slice(0, depth).join(NESTED));
  }
  return (test) => {
    if (test.standIn === "teardown" || parents.has(fullName(test))) return true;
    if (added.length === 0) return false;
    if (test.standIn === "setup") return !vacated.has(test.name);
    // node:test reports a file that declares no test as one test, until it declares some.
    return test.suite === "" && edited.has(test.name) && test.name.includes("test");
  };
}
