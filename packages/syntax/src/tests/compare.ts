import type { Source } from "../language.ts";
import { type Lost, lostBetween } from "./lost.ts";
import { type Parsed, parse } from "./node.ts";
import { type Rename, titlesBetween } from "./titles.ts";
import { walkFiles } from "./walk/files.ts";

export interface TestDiff {
  /** The base's assertions that are gone, changed or neutralised, and stand nowhere else. */
  lost: Lost[];
  /** The titles of tests and suites whose body lives on under another title, and the parts in which they differ. */
  renamed: Rename[];
  /** The titles, as they are now, of the tests and suites whose body lives on. */
  kept: string[];
  /** Files with a syntax error, in an unknown language or over a limit. `lost` may say too little of them. */
  unread: string[];
}

/** Compares the old and the new versions of the changed files of the test side. `moves` leads from old paths to new ones. */
export async function compareTests(
  before: Source[],
  after: Source[],
  moves: ReadonlyMap<string, string>,
): Promise<TestDiff> {
  const unread = new Set<string>();
  const parseAll = async (sources: Source[]): Promise<Parsed[]> => {
    const trees: Parsed[] = [];
    for (const source of sources) {
      const parsed = await parse(source);
      if (parsed) trees.push(parsed);
      if (!parsed || parsed.isBroken) unread.add(source.path);
    }
    return trees;
  };
  const [old, now] = [walkFiles(await parseAll(before), moves), walkFiles(await parseAll(after))];
  for (const { path, isTooComplex } of [...old, ...now]) if (isTooComplex) unread.add(path);
  const lost = lostBetween(old, now).filter(({ path }) => !unread.has(moves.get(path) ?? path));
  return { lost, ...titlesBetween(old, now), unread: [...unread] };
}
