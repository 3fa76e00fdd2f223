import { foldersAbove, parentOf, type Reads } from "@veto/workspace";

/** The test files that write what another one touches, or touch what another one writes or is. */
export function tiedTests(tests: ReadonlyMap<string, Reads>): Set<string> {
  const makers = new Index();
  const fillers = new Index();
  const holders = new Index();
  for (const [file, { wrote }] of tests) {
    makers.add(file, file);
    for (const path of wrote) {
      makers.add(path, file);
      fillers.add(parentOf(path), file);
      for (const folder of foldersAbove(path)) holders.add(folder, file);
    }
  }
  const tied = new Set<string>();
  const tie = (file: string, paths: Iterable<string>, index: Index): void => {
    for (const path of paths) {
      const others = index.filesAt(path);
      if (others.size <= Number(others.has(file))) continue;
      tied.add(file);
      for (const other of index.takeNew(path)) tied.add(other);
    }
  };
  for (const [file, { opened, looked, listed, moved }] of tests) {
    tie(file, [...opened, ...looked, ...moved], makers);
    tie(file, listed, fillers);
    tie(file, moved, holders);
  }
  return tied;
}

/** Test files by path. */
class Index {
  readonly #files = new Map<string, Set<string>>();
  readonly #taken = new Set<string>();

  add(path: string, file: string): void {
    this.#files.set(path, (this.#files.get(path) ?? new Set<string>()).add(file));
  }

  filesAt(path: string): ReadonlySet<string> {
    return this.#files.get(path) ?? NONE;
  }

  /** Gives a path's files only once, so that many tests which share one path cost no more than their number. */
  takeNew(path: string): ReadonlySet<string> {
    if (this.#taken.has(path)) return NONE;
    this.#taken.add(path);
    return this.filesAt(path);
  }
}

const NONE: ReadonlySet<string> = new Set();
