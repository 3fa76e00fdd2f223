import { edited } from "../edit.ts";
import { languageOf } from "../languages/list.ts";
import { parse } from "../parse.ts";
import type { Readable, Source } from "../source.ts";
import { indexOf, type Moves } from "./imports.ts";

/** The files of the tree that a file loads by these specifiers. */
export async function resolveImports(source: Source, specifiers: string[], files: Readable): Promise<string[]> {
  const found = await languageOf(source.path)?.imports.resolve(source, specifiers, indexOf(files));
  return [...new Set(found)].filter((path) => path !== source.path);
}

/** The files through which others use the package that holds this source file. */
export async function entryFilesFor(path: string, files: Readable): Promise<string[]> {
  return [...new Set(await languageOf(path)?.imports.entryFiles(path, indexOf(files)))];
}

/** The text of a base's test file, with its imports and the targets of its mocks led to where their files have moved. */
export async function followMoves(source: Source, moves: Moves, base: Readable): Promise<string> {
  const parsed = moves.size > 0 ? await parse(source) : undefined;
  return edited(source.text, (await parsed?.language.imports.follow(parsed.downward, moves, indexOf(base))) ?? []);
}
