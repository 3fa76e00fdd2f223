import { posix } from "node:path";
import type { Edit } from "../edit.ts";
import { groupBy } from "../group.ts";
import type { Readable, Source } from "../source.ts";
import type { Node } from "../tree.ts";

/** From the old path of each moved file to its new one. */
export type Moves = ReadonlyMap<string, string>;

/** How the files of one language load one another. */
export interface Imports {
  /** The files of the tree that these specifiers load. */
  resolve(source: Source, specifiers: string[], index: PathIndex): Promise<string[]> | string[];
  /** The specifier as it would be written if the project had no aliases. */
  withoutAlias(importer: string, specifier: string, index: PathIndex): Promise<string> | string;
  /** The files through which others use the package that holds this path. */
  entryFiles(path: string, index: PathIndex): Promise<string[]> | string[];
  /** Matches the text of a file that may offer all that a module of its imports has, without naming it. */
  handsOn: RegExp;
  /** The edits that lead a file's imports, and the targets of its mocks, to where their files have moved. */
  follow(nodes: Node[], moves: Moves, index: PathIndex): Promise<Edit[]> | Edit[];
}

export interface PathIndex extends Readable {
  inFolder(folder: string): string[];
  /** The paths that are `tail`, or end in a slash and `tail`. */
  endingIn(tail: string): string[];
  /** The same for folders. */
  foldersEndingIn(tail: string): string[];
  /** The path of the nearest file of that name, in `folder` or above. */
  nearest(name: string, folder: string): string | undefined;
}

const indexes = new WeakMap<object, PathIndex>();

export function indexOf(files: Readable): PathIndex {
  const index = indexes.get(files) ?? build(files);
  indexes.set(files, index);
  return index;
}

/** By their last name and their last two, since thousands of files may be called `__init__.py`. */
function byTail(paths: string[]): (tail: string) => string[] {
  const tailOf = (path: string, names: number): string => path.split("/").slice(-names).join("/");
  const groups = groupBy(paths, (path) => [...new Set([tailOf(path, 1), tailOf(path, 2)])]);
  return (tail) => groups.get(tailOf(tail, 2))?.filter((path) => path === tail || path.endsWith(`/${tail}`)) ?? [];
}

function build(files: Readable): PathIndex {
  const { paths } = files;
  const folders = groupBy([...paths], (path) => [posix.dirname(path)]);
  return {
    paths,
    text: (path) => files.text(path),
    inFolder: (folder) => folders.get(folder) ?? [],
    endingIn: byTail([...paths]),
    foldersEndingIn: byTail([...folders.keys()]),
    nearest(name, folder) {
      const names = folder.split("/");
      const above = names.map((_, index) => posix.join(...names.slice(0, names.length - index), name));
      return [...above, name].find((path) => paths.has(path));
    },
  };
}

/** From each name under which a moved file was imported to the name that has the same root. */
export function renamedModules(moves: Moves, namesOf: (path: string) => string[]): Map<string, string> {
  const renames = new Map<string, string>();
  for (const [from, to] of moves) {
    const [before, after] = [namesOf(from), namesOf(to)];
    // A package that only moves into `src/` keeps its name.
    if (to === `src/${from}` && after.includes(before[0] ?? "")) continue;
    for (const [index, name] of before.entries()) {
      const target = after[index];
      if (target && from.split("/", index).join() === to.split("/", index).join()) renames.set(name, target);
    }
  }
  return renames;
}
