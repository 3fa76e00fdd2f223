import { compareTests, languageOf, type Source, type TestDiff, testRangesOf } from "@veto/syntax";
import type { Side } from "@veto/workspace";
import type { ChangedPath } from "../repository/change.ts";
import type { Sources } from "../repository/sources.ts";
import { mayHoldTests } from "./names.ts";
import { type Renames, withRenames } from "./renames.ts";

export const pathOn = (side: Side, { from, to }: ChangedPath): string | undefined => (side === "base" ? from : to);

export function movesAmong(changes: readonly ChangedPath[]): Map<string, string> {
  return new Map(changes.flatMap(({ from, to }) => (from && to && from !== to ? [[from, to]] : [])));
}

/** Compares the changed test files, and the tests within the program's changed files. */
export async function diffTests(
  sources: Record<Side, Sources>,
  { tests, code, renames }: Record<"tests" | "code", ChangedPath[]> & { renames(): Promise<Renames> },
): Promise<TestDiff> {
  const textless: string[] = [];
  const testsOn = async (side: Side): Promise<Source[]> => {
    const pathsOf = (changes: ChangedPath[]): string[] =>
      changes.flatMap((change) => pathOn(side, change) ?? []).filter(languageOf);
    const files = await sources[side].read(pathsOf(tests));
    const read = new Set(files.map(({ path }) => path));
    textless.push(...pathsOf(tests).filter((path) => !read.has(path)));
    for (const source of await sources[side].read(pathsOf(code).filter(mayHoldTests)))
      files.push(await onlyTestsOf(source));
    const followed = side === "base" ? await renames() : new Map();
    for (const [index, file] of files.entries()) files[index] = await withRenames(file, followed);
    return files;
  };
  const diff = await compareTests(
    { sources: await testsOn("base"), files: sources.base },
    { sources: await testsOn("head"), files: sources.head },
    movesAmong([...tests, ...code]),
  );
  return { ...diff, unread: [...diff.unread, ...textless] };
}

/** The program's own assertions promise nothing. Its lines are blanked, so that the others keep their numbers. */
async function onlyTestsOf(source: Source): Promise<Source> {
  const lines = source.text.split("\n");
  const kept = lines.map(() => "");
  for (const [first, last] of await testRangesOf(source)) {
    for (let index = first - 1; index < last; index++) kept[index] = lines[index] ?? "";
  }
  return { path: source.path, text: kept.join("\n") };
}
