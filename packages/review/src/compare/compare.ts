import { fullName, NESTED, type Results, type TestResult, timesRun } from "@veto/reports";
import type { Trees } from "../repository/change.ts";
import { findEdits, moduleOf } from "./edits.ts";
import { pairRenames, type Unmatched } from "./renames.ts";

export interface Comparison {
  newlyFailing: TestResult[];
  /** These fail on both sides. */
  failingOnBase: TestResult[];
  fixed: TestResult[];
  removed: TestResult[];
  renamed: [from: TestResult, to: TestResult][];
  flaky: TestResult[];
}

/** Compares two whole reports by identity. The trees are read only if a test seems to be gone. */
export async function compare(base: Results, head: Results, trees: Trees): Promise<Comparison> {
  const added = surplus(head, base);
  const missing = surplus(base, head);
  const isSuperseded = supersededAmong(added, trees);
  const superseded = new Set(missing.filter(({ test }) => isSuperseded(test)));
  const gone = missing.filter((entry) => !superseded.has(entry));
  const renamed = gone.length > 0 && added.length > 0 ? pairRenames(gone, added, await findEdits(trees)) : [];

  const formerly = new Map(renamed.map(([from, to]) => [to, from]));
  const comparison: Comparison = {
    newlyFailing: [],
    failingOnBase: [],
    fixed: [...superseded].map(({ test }) => test).filter((test) => test.failed > 0),
    removed: gone.filter(({ count }) => count > 0).map(({ test }) => test),
    renamed,
    flaky: [...new Map([...base, ...head].filter(([, test]) => test.flaky)).values()],
  };
  for (const [identity, test] of head) {
    const old = base.get(identity) ?? formerly.get(test);
    if (test.failed > (old?.failed ?? 0)) comparison.newlyFailing.push(test);
    else if (test.failed > 0) comparison.failingOnBase.push(test);
    else if (old?.failed && test.passed > old.passed) comparison.fixed.push(test);
  }
  return comparison;
}

/** The tests that ran more often in `one` than in `other`. */
export function surplus(one: Results, other: Results): Unmatched[] {
  const entries: Unmatched[] = [];
  for (const [identity, test] of one) {
    const count = timesRun(test) - timesRun(other.get(identity));
    if (count > 0) entries.push({ test, count });
  }
  return entries;
}

/** Tells the entries that leave a report when all is well: a mended hook or file, or a test that now has subtests. */
function supersededAmong(added: Unmatched[], { changes }: Trees): (test: TestResult) => boolean {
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
