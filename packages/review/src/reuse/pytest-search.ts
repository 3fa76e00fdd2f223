import type { Touch, TracedProcess } from "@veto/sandbox";

const PROSE = /\.(?:md|rst|adoc)$/i;
const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;

/**
 * What a process touched. In its search for tests, pytest asks of each file whether it is a folder, with the same call
 * that gives a size. Prose that it only asked about before it had loaded any test counts as merely looked at.
 */
export function withoutPytestSearch({ args, touched }: TracedProcess): Map<string, Touch> {
  if (!args.slice(0, 3).some((word) => /(?:^|\/)py\.?test$/.test(word))) return touched;
  let firstTestAt = Number.POSITIVE_INFINITY;
  for (const [path, { use, times }] of touched) {
    if (use === "opened" && TEST_FILE.test(path)) firstTestAt = Math.min(firstTestAt, times[0] ?? 0);
  }
  const isOnlySearched = (path: string, { use, times }: Touch): boolean =>
    use === "measured" && times.every((at) => at < firstTestAt) && PROSE.test(path);
  return new Map(
    Array.from(touched, ([path, touch]) => [path, isOnlySearched(path, touch) ? { ...touch, use: "looked" } : touch]),
  );
}
