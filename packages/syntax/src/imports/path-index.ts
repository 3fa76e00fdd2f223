import { posix } from "node:path";
import { groupBy } from "../tests/shape.ts";

export interface PathIndex {
  paths: ReadonlySet<string>;
  inFolder(folder: string): string[];
  /** The paths that are `tail`, or end in a slash and `tail`. */
  endingIn(tail: string): string[];
  /** The same for folders. */
  foldersEndingIn(tail: string): string[];
  /** The path of the nearest file of that name, in `folder` or above. */
  nearest(name: string, folder: string): string | undefined;
}

/** Gives undefined for a file that cannot be read. */
export type ReadText = (path: string) => Promise<string | undefined> | string | undefined;

const indexes = new WeakMap<ReadonlySet<string>, PathIndex>();

export function indexOf(paths: ReadonlySet<string>): PathIndex {
  const index = indexes.get(paths) ?? build(paths);
  indexes.set(paths, index);
  return index;
}

/** By their last name and their last two, since thousands of files may be called `__init__.py`. */
function byTail(paths: string[]): (tail: string) => string[] {
  const tailOf = (path: string, names: number): string => path.split("/").slice(-names).join("/");
  const groups = groupBy(paths, (path) => [...new Set([tailOf(path, 1), tailOf(path, 2)])]);
  return (tail) => groups.get(tailOf(tail, 2))?.filter((path) => path === tail || path.endsWith(`/${tail}`)) ?? [];
}

function build(paths: ReadonlySet<string>): PathIndex {
  const folders = groupBy([...paths], (path) => [posix.dirname(path)]);
  return {
    paths,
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

export const withoutBom = (text: string | undefined): string => text?.replace(/^\uFEFF/, "") ?? "";
