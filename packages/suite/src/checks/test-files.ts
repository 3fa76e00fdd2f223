import { matcherOf } from "@veto/globs";
import type { Trial } from "../contract.ts";

/** The paths among `test.files` that differ between the two sides. */
export function changedTestFiles({ changes, policy }: Trial): string[] {
  const isTest = matcherOf(policy.test.files);
  return [...new Set(changes.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()))].filter((path) => isTest(path));
}
