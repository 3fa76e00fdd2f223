import { posix } from "node:path";
import { InvalidReport, REPORT_LIMITS } from "./limits.ts";

/** The work on a path grows faster than its length. */
export function checkedPath(path: string): string {
  if (path.length <= REPORT_LIMITS.pathChars) return path;
  throw new InvalidReport(`names a path of more than ${REPORT_LIMITS.pathChars} characters`);
}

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
  /** By folder. */
  readonly #goTests = new Map<string, string[]>();
  readonly #goModules: string[];

  constructor(paths: Iterable<string>) {
    this.#all = new Set(paths);
    for (const path of this.#all) {
      addTo(this.#byName, posix.basename(path), path);
      if (path.endsWith("_test.go")) addTo(this.#goTests, `${posix.dirname(path)}/`, path);
    }
    this.#goModules = (this.#byName.get("go.mod") ?? []).map((path) => path.slice(0, -"go.mod".length));
  }

  has(path: string): boolean {
    return this.#all.has(path);
  }

  /** The file of that path, or else the only one whose path ends in it. */
  endingIn(path: string): string | undefined {
    return this.has(path) ? path : only(this.allEndingIn(path));
  }

  allEndingIn(path: string): string[] {
    return this.#byName.get(posix.basename(path))?.filter((other) => `/${other}`.endsWith(`/${path}`)) ?? [];
  }

  /** The test files of the Go package with this import path. */
  goTestsOf(importPath: string): string[] {
    for (const end of [...endsOf(importPath), "."]) {
      const found = this.#goModules.flatMap((module) => this.#goTests.get(posix.join(module, end, "/")) ?? []);
      if (found.length > 0) return found;
    }
    return [];
  }

  /** The only file whose path within a Go module is the longest end of an import path. */
  imported(path: string): string | undefined {
    for (const end of endsOf(path)) {
      const found = this.#goModules.filter((folder) => this.has(folder + end));
      if (found.length > 0) return only(found.map((folder) => folder + end));
    }
    return undefined;
  }
}

/** A path without its first folder, then without its first two, and so on. */
function* endsOf(path: string): Generator<string> {
  for (let at = path.indexOf("/"); at !== -1; at = path.indexOf("/", at + 1)) yield path.slice(at + 1);
}

function addTo(lists: Map<string, string[]>, key: string, item: string): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export const only = <Item>(items: Item[]): Item | undefined => (items.length === 1 ? items[0] : undefined);

/** The folders that all the paths start with, ending in a slash unless there are none. */
export function commonFolder(paths: Iterable<string>): string {
  let common: string | undefined;
  for (const path of paths) {
    common ??= path.slice(0, path.lastIndexOf("/") + 1);
    while (!path.startsWith(common)) common = common.slice(0, common.slice(0, -1).lastIndexOf("/") + 1);
  }
  return common ?? "";
}
