import { fullName, identityOf, type Results, type TestResult, tableOf } from "@veto/reports";
import { languageOf, literalParts, type TestDiff } from "@veto/syntax";

const MAX_SPELLINGS = 16;

/** A test on one side, with how many of those that share its identity have no counterpart on the other. */
export interface Unmatched {
  test: TestResult;
  count: number;
}

export type Pair = [from: TestResult, to: TestResult];

const reportedAs = (path: string): string[] => languageOf(path)?.layout.reportedAs(path) ?? [];

/** What a runner that names modules calls a file. */
export const moduleOf = (path: string): string => reportedAs(path)[0] ?? path;

/**
 * Pairs tests that are gone with new ones that have one of their keys. Each new test answers for one old one, and the
 * counts go down as they are paired.
 */
export function pairBy(
  gone: Unmatched[],
  added: Unmatched[],
  keyOf: (test: TestResult) => string | undefined,
  formerKeysOf: (test: TestResult) => (string | undefined)[] = (test) => [keyOf(test)],
): Pair[] {
  const open = gone.filter(({ count }) => count > 0);
  const byKey = new Map<string | undefined, Unmatched[]>();
  for (const entry of open.length > 0 ? added.toReversed() : []) {
    const key = entry.count > 0 ? keyOf(entry.test) : undefined;
    if (key !== undefined && !byKey.get(key)?.push(entry)) byKey.set(key, [entry]);
  }
  const pairs: Pair[] = [];
  for (const from of open) {
    for (const key of formerKeysOf(from.test)) {
      const candidates = byKey.get(key) ?? [];
      for (let to = candidates.at(-1); to && from.count > 0; to = candidates.at(-1)) {
        const count = Math.min(from.count, to.count);
        from.count -= count;
        to.count -= count;
        pairs.push([from.test, to.test]);
        if (to.count === 0) candidates.pop();
      }
    }
  }
  return pairs;
}

/** Pairs the tests that the sources show to be the same. `moves` leads from the old paths of files to their new ones. */
export function pairRenames(
  gone: Unmatched[],
  added: Unmatched[],
  diff: TestDiff,
  moves: ReadonlyMap<string, string>,
): Pair[] {
  const files = [...moves].flatMap(([from, to]) => [
    { from, to },
    ...reportedAs(from).map((name, index) => ({ from: name, to: reportedAs(to)[index] ?? to })),
  ]);
  const respell = speller([...diff.renamed, ...files]);
  const kept = new Set(diff.kept.map(tidied));
  const titleOf = (name: string): string | undefined => survivingPart(name, kept);
  const pairs = [
    ...pairBy(gone, added, identityOf, (test) => respell(identityOf(test))),
    // What is left may have moved to a suite or a file that has nothing to do with its old one.
    ...pairBy(
      gone,
      added,
      ({ name }) => titleOf(name),
      ({ name }) => respell(name).map(titleOf),
    ),
  ];
  if (diff.kept.length === 0 || diff.lost.length + diff.unread.length > 0) return pairs;
  // Every assertion stands, so a row has only been renumbered, and one of tape's assertions only has a new message.
  const passed = gone.filter(({ test }) => test.failed === 0);
  const unnamed = passed.filter(({ test }) => titleOf(test.name) === undefined);
  const suiteOf = ({ suite }: TestResult): string | undefined => (titleOf(suite) === undefined ? undefined : suite);
  return [...pairs, ...pairBy(gone, added, tableOf), ...pairBy(unnamed, added, suiteOf, ({ suite }) => respell(suite))];
}

const tidied = (title: string): string => title.replace(/\s+/g, " ").trim();

/** Gives the ways in which a name may be written after the renames. Runners join titles as they like, so it goes by words. */
function speller(renames: TestDiff["renamed"]): (text: string) => string[] {
  const renamed = new Map<string, string[]>();
  for (const { from, to } of renames) {
    if (tidied(from) !== "") renamed.set(tidied(from), [...(renamed.get(tidied(from)) ?? []), tidied(to)]);
  }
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

/** The end of a name that is a surviving title, with its parameters or its subtest if it has any. */
function survivingPart(name: string, surviving: Set<string>): string | undefined {
  for (let start = 0; ; ) {
    const end = name.slice(start);
    if (surviving.has(end) || surviving.has(end.replace(/[[(].*[\])]$|\/.*/, ""))) return end;
    const next = end.search(/[ :]/);
    if (next < 0) return undefined;
    start += next + 1;
  }
}

/** Tells the tests that passed, and that live on as rows of a table whose test passes too. */
export function mergedAmong(head: Results, { merged }: TestDiff): (test: TestResult) => boolean {
  const passing = [...head.values()].filter(({ passed, failed }) => passed > 0 && failed === 0).map(fullName);
  const known = new Map<string, boolean>();
  const passes = (title: string): boolean => {
    const parts = literalParts(tidied(title));
    if (!known.has(title))
      known.set(
        title,
        passing.some((name) => parts.every((part) => name.includes(part))),
      );
    return known.get(title) === true;
  };
  const hosts = new Map(merged.map(({ from, into }) => [tidied(from), into]));
  const titles = new Set(hosts.keys());
  return (test) =>
    test.failed === 0 &&
    !head.get(identityOf(test))?.skipped &&
    hosts.get(survivingPart(test.name, titles) ?? "")?.every(passes) === true;
}
