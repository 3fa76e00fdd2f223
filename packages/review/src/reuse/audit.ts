import { fullName, type Results, type TestResult } from "@veto/reports";
import { hitLimit, type Run } from "@veto/workspace";

/** What a whole run shows that a reused result has hidden, if anything. */
export function differenceBetween(whole: Run, reused: Run): string | undefined {
  if (hitLimit(whole) || whole.ending === "blocked") return undefined;
  if (whole.unexplained) return reused.unexplained ? undefined : "the command fails";
  const [seen, claimed] = [whole.report?.value, reused.report?.value];
  if (!seen || !claimed) return undefined;
  const failing = find(seen, (test, identity) => test.failed > 0 && !claimed.get(identity)?.failed);
  if (failing) return `${fullName(failing)} fails`;
  // Names are not compared, since some hold the time or a port.
  return seen.size === claimed.size ? undefined : `it has ${seen.size} tests, and not ${claimed.size}`;
}

function find(results: Results, matches: (test: TestResult, identity: string) => boolean): TestResult | undefined {
  return [...results].find(([identity, test]) => matches(test, identity))?.[1];
}
