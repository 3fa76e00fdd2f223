import { posix } from "node:path";

/** A path as a report wrote it, relative to the tree's root if it lies there. */
export function relativeTo(root: string, written: string): string {
  const path = posix.normalize(written.replace(/^file:\/\//, "").replaceAll("\\", "/"));
  const folder = posix.normalize(`${root}/`);
  if (root === "" || !`${path}/`.startsWith(folder)) return path;
  return path.slice(folder.length) || ".";
}

/** Finds the file that a report means, when it names it from some other folder than the root. */
export class TreePaths {
  readonly #all: Set<string>;
  readonly #byName = new Map<string, string[]>();
  readonly #goModules: string[];

  constructor(paths: Iterable<string>) {
    this.#all = new Set(paths);
    for (const path of this.#all) {
      const namesakes = this.#byName.get(posix.basename(path));
      if (namesakes) namesakes.push(path);
      else this.#byName.set(posix.basename(path), [path]);
    }
    this.#goModules = (this.#byName.get("go.mod") ?? []).map((path) => path.slice(0, -"go.mod".length));
  }

  has(path: string): boolean {
    return this.#all.has(path);
  }

  /** The file of that path, or else the only one whose path ends in it. */
  endingIn(path: string): string | undefined {
    if (this.has(path)) return path;
    return only(this.#byName.get(posix.basename(path))?.filter((other) => other.endsWith(`/${path}`)) ?? []);
  }

  /** The only file whose path within a Go module is the longest end of an import path. */
  imported(path: string): string | undefined {
    const parts = path.split("/");
    for (let start = 1; start < parts.length; start++) {
      const end = parts.slice(start).join("/");
      const found = this.#goModules.filter((folder) => this.has(folder + end));
      if (found.length > 0) return only(found.map((folder) => folder + end));
    }
    return undefined;
  }
}

export const only = <Item>(items: Item[]): Item | undefined => (items.length === 1 ? items[0] : undefined);

/** The folders that all the paths start with, ending in a slash unless there are none. */
export function commonFolder(paths: Iterable<string>): string {
  let common: string | undefined;
  for (const path of paths) {
    common ??= path.slice(0, path.lastIndexOf("/") + 1);
    while (!path.startsWith(common)) common = common.replace(/[^/]*\/$/, "");
  }
  return common ?? "";
}
