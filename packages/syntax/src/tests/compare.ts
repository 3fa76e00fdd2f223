import { setImmediate } from "node:timers/promises";
import { indexOf, type Moves } from "../imports/imports.ts";
import { type Parsed, parse } from "../parse.ts";
import type { Readable, Source } from "../source.ts";
import { type Lost, lostBetween } from "./lost.ts";
import { mergedBetween, type Rename, titlesBetween } from "./titles.ts";
import { walkFiles } from "./walk/files.ts";

export interface TestDiff {
  /** The base's assertions that are gone, changed or neutralised, and stand nowhere else. */
  lost: Lost[];
  /** The titles of tests and suites whose body lives on under another title, and the parts in which they differ. */
  renamed: Rename[];
  /** The titles, as they are now, of the tests and suites whose body lives on. */
  kept: string[];
  /** The titles of the tests whose assertions are now rows of a table, each with the titles of the tests that have it. */
  merged: { from: string; into: string[] }[];
  /** Files with a syntax error, in an unknown language or over a limit. `lost` may say too little of them. */
  unread: string[];
}

/** The changed files of the test side, as one side of the change has them. */
export interface TestFiles {
  sources: Source[];
  /** The whole tree, in which their imports are looked up. */
  files: Readable;
}

/** Compares the old and the new versions of the changed files of the test side. */
export async function compareTests(before: TestFiles, after: TestFiles, moves: Moves): Promise<TestDiff> {
  const unread = new Set<string>();
  const parseAll = async ({ sources, files }: TestFiles): Promise<Parsed[]> => {
    const trees = [];
    for (const source of sources) {
      const parsed = await parse(source);
      if (parsed) trees.push({ ...parsed, aliases: await aliasesIn(parsed, files) });
      if (!parsed || parsed.isBroken) unread.add(source.path);
    }
    return trees;
  };
  const [old, now] = [await walkFiles(await parseAll(before), moves), await walkFiles(await parseAll(after))];
  for (const { path, isTooComplex } of [...old, ...now]) if (isTooComplex) unread.add(path);
  await setImmediate();
  const lost = lostBetween(old, now).filter(({ path }) => !unread.has(moves.get(path) ?? path));
  await setImmediate();
  return {
    lost,
    ...titlesBetween(old, now),
    merged: mergedBetween(
      old.filter(({ path }) => !unread.has(moves.get(path) ?? path)),
      now,
      lost,
    ),
    unread: [...unread],
  };
}

async function aliasesIn({ root, downward, language }: Parsed, files: Readable): Promise<Map<string, string>> {
  const aliases = new Map<string, string>();
  for (const specifier of new Set(downward.flatMap(language.dialect.importsAt))) {
    aliases.set(specifier, await language.imports.withoutAlias(root.path, specifier, indexOf(files)));
  }
  return aliases;
}
