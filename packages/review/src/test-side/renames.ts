import { entryFilesFor, followRenames, languageOf, renamesIn, type Source, usesAny } from "@veto/syntax";
import type { Change, ChangedPath } from "../repository/change.ts";
import type { Importers } from "./importers.ts";
import { mayHoldTests } from "./names.ts";

/** From the old name to the new one, by the name of the language. */
export type Renames = ReadonlyMap<string, ReadonlyMap<string, string>>;

const MAX_REEXPORTS = 50;

/**
 * The renames that the base's tests may follow: of what is no part of a package's interface, and whose old name nothing
 * uses any more.
 */
export async function internalRenames(
  change: Change,
  { tests, code }: Record<"tests" | "code", ChangedPath[]>,
  importers: Record<"base" | "head", Importers>,
): Promise<Renames> {
  const renames = new Map<string, Map<string, string>>();
  const inTests = await wordsRemovedFrom(change, [...tests, ...code.filter(({ to }) => mayHoldTests(to))]);
  for (const file of inTests.size > 0 ? code : []) {
    const { from, to } = file;
    const language = languageOf(from ?? "")?.name;
    if (!from || !to || !language || ![...(await wordsRemovedFrom(change, [file]))].some((it) => inTests.has(it)))
      continue;
    const found = (await renamesIn(await change.edited(file))).filter((it) => inTests.has(it.from));
    const names = new Set(found.map((it) => it.from));
    for (const user of await change.sources.head.read(names.size > 0 ? [to, ...(await importers.head.of(to))] : [])) {
      for (const name of await usesAny(user, names)) names.delete(name);
    }
    for (const rename of found.filter((it) => names.has(it.from))) {
      if (rename.exportedAs && (await isPublic(change, importers.base, from, rename.exportedAs))) continue;
      renames.set(language, (renames.get(language) ?? new Map<string, string>()).set(rename.from, rename.to));
    }
  }
  return renames;
}

export async function withRenames(source: Source, renames: Renames): Promise<Source> {
  const own = renames.get(languageOf(source.path)?.name ?? "");
  return own ? { path: source.path, text: await followRenames(source, own) } : source;
}

const wordsIn = (lines: string[]): string[] => lines.flatMap((line) => line.match(/[\w$]+/g) ?? []);

async function wordsRemovedFrom(change: Change, files: ChangedPath[]): Promise<Set<string>> {
  const words = new Set<string>();
  for (const file of files.filter(({ from, to }) => from && to && languageOf(from))) {
    for (const { removed } of await change.hunks(file)) for (const word of wordsIn(removed)) words.add(word);
  }
  return words;
}

/** Whether the package's entry offers the name, itself or through a module that it hands on whole, or a page shows it. */
async function isPublic(
  { sources: { base } }: Change,
  importers: Importers,
  path: string,
  name: string,
): Promise<boolean> {
  const offered = new Set(await entryFilesFor(path, base));
  for (const entry of offered) {
    const text = await base.text(entry);
    if (entry === path || text === undefined || offered.size > MAX_REEXPORTS || wordsIn([text]).includes(name))
      return true;
    if (languageOf(entry)?.imports.handsOn.test(text))
      for (const other of await importers.importsOf(entry)) offered.add(other);
  }
  const pages = (await base.mentioning([name])).filter(
    (other) => /\.(mdx?|rst)$/i.test(other) && !/CHANGE|HISTORY/i.test(other),
  );
  return (await base.read(pages)).some(({ text }) => text.includes(`${name}(`) || text.includes(`\`${name}\``));
}
