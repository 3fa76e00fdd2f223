import { identityOf, type TestResult } from "@veto/reports";
import type { Edits } from "./edits.ts";

const MAX_SPELLINGS = 16;

/** A test on one side, with how many of those that share its identity have no counterpart on the other. */
export interface Unmatched {
  test: TestResult;
  count: number;
}

/**
 * Pairs tests that are gone with tests that are new, where the sources show that they are the same. Each new test
 * answers for one old one, and the counts go down as they are paired.
 */
export function pairRenames(gone: Unmatched[], added: Unmatched[], edits: Edits): [from: TestResult, to: TestResult][] {
  const respell = speller(edits.renamed);
  const byIdentity = new Map(added.map((entry) => [identityOf(entry.test), entry]));
  const byTitle = new Map<string, Unmatched[]>();
  for (const entry of added.toReversed()) {
    const title = survivingPart(entry.test.name, edits.surviving);
    if (title === undefined) continue;
    const entries = byTitle.get(title) ?? [];
    entries.push(entry);
    byTitle.set(title, entries);
  }

  const pairs: [TestResult, TestResult][] = [];
  const pair = (from: Unmatched, to: Unmatched | undefined): void => {
    const count = Math.min(from.count, to?.count ?? 0);
    if (!to || count === 0) return;
    from.count -= count;
    to.count -= count;
    pairs.push([from.test, to.test]);
  };
  for (const from of gone) {
    for (const identity of respell(identityOf(from.test))) pair(from, byIdentity.get(identity));
  }
  // What is left may have moved to a suite or a file that has nothing to do with its old one.
  for (const from of gone.filter(({ count }) => count > 0)) {
    for (const name of respell(from.test.name)) {
      const candidates = byTitle.get(survivingPart(name, edits.surviving) ?? "") ?? [];
      while (from.count > 0 && candidates.length > 0) {
        pair(from, candidates.at(-1));
        if (candidates.at(-1)?.count === 0) candidates.pop();
      }
    }
  }
  return pairs;
}

/** Gives the ways in which a name may be written after the renames. Runners join titles as they like, so it goes by words. */
function speller(renamed: Edits["renamed"]): (text: string) => string[] {
  if (renamed.size === 0) return (text) => [text];
  const olds = [...renamed.keys()].sort((one, other) => other.length - one.length);
  const escaped = olds.map((old) => old.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(?<!\\w)(${escaped.join("|")})(?!\\w)`);
  return (text) =>
    text.split(pattern).reduce(
      (spellings, part, index) => {
        const choices = index % 2 === 0 ? [part] : [...(renamed.get(part) ?? []), part];
        return spellings.flatMap((start) => choices.map((choice) => start + choice)).slice(0, MAX_SPELLINGS);
      },
      [""],
    );
}

/** The end of a name that is a surviving title, with pytest's parameters if it has any. */
function survivingPart(name: string, surviving: Set<string>): string | undefined {
  for (let start = 0; ; ) {
    const end = name.slice(start);
    if (surviving.has(end) || surviving.has(end.replace(/\[.*\]$/, ""))) return end;
    start = name.indexOf(" ", start) + 1;
    if (start === 0) return undefined;
  }
}
