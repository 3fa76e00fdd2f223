import { identityOf, looseIdentityOf, type Results, type TestResult } from "@veto/reports";

/** Finds a test of one run in another, although its title may hold a time or an id. */
export function finderOf(results: Results): (test: TestResult) => TestResult | undefined {
  let loose: Results | undefined;
  return (test) => {
    const exact = results.get(identityOf(test));
    if (exact || looseIdentityOf(test) === identityOf(test)) return exact;
    // Of several that look alike, a failing one stands for all.
    loose ??= new Map([...results.values()].sort((a, b) => a.failed - b.failed).map((it) => [looseIdentityOf(it), it]));
    return loose.get(looseIdentityOf(test));
  };
}

/** Whether a test fails more often on edited code than it did, as `before`, without the edits. A flake never does. */
export function failsAnew(test: TestResult, before: TestResult | undefined): boolean {
  return test.failed > (before?.failed ?? 0) && !before?.flaky;
}
