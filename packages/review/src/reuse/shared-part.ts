import { posix } from "node:path";
import type { Touch, TracedProcess } from "@veto/sandbox";
import { addTouch, foldersAbove, parentOf } from "@veto/workspace";
import type { Inputs } from "./inputs.ts";
import { isNodeRunner, oncePerSearch, withoutSearch } from "./searches.ts";
import { ancestorsOf, isIdleVitest, sourcesOf, type TestProcess } from "./test-processes.ts";

/** Other files, such as style sheets, can be copied into a module without being one. */
const MODULE = /\.(?:[cm]?[jt]sx?|json)$/;
const NEVER = Number.POSITIVE_INFINITY;

/** The main process of one run of vitest. A step may have one for each of its packages. */
interface Loader {
  /** What it read for its workers. */
  files: Set<string>;
  /** When its first worker started. */
  firstAt: number;
}

/** Sorts what the processes that are no test's have read. */
export class SharedPart {
  readonly #inputs: Inputs;
  readonly #runners = new Set<TracedProcess>();
  readonly #loaders = new Map<TracedProcess, Loader>();
  readonly #reported: ReadonlySet<string>;
  readonly #testFolders: Set<string>;
  readonly #testNames: Set<string>;
  /** How often each folder was listed before the step's first test started, and before that of each later loader. */
  readonly #earlyListings = new Map<Loader | undefined, Map<string, number>>();
  #firstAt = NEVER;
  #lastAt = 0;

  constructor(
    inputs: Inputs,
    owners: Map<TracedProcess, TestProcess>,
    { hidden = [], reported = new Set() }: { hidden?: readonly string[]; reported?: ReadonlySet<string> } = {},
  ) {
    this.#inputs = inputs;
    this.#reported = reported;
    this.#testFolders = new Set([...inputs.tests.keys(), ...hidden].flatMap((file) => [...foldersAbove(file)]));
    this.#testNames = new Set(Array.from(inputs.tests.keys(), (file) => posix.basename(file)));
    for (const [process, owner] of owners) {
      this.#firstAt = Math.min(this.#firstAt, process.startedAt);
      this.#lastAt = Math.max(this.#lastAt, process.endedAt);
      for (const ancestor of ancestorsOf(process)) this.#runners.add(ancestor);
      if (!owner.modules || process !== owner.process || !process.parent) continue;
      const loader = this.#loaders.get(process.parent) ?? { files: new Set(), firstAt: NEVER };
      this.#loaders.set(process.parent, loader);
      loader.firstAt = Math.min(loader.firstAt, process.startedAt);
      for (const path of sourcesOf(owner)) loader.files.add(path);
    }
  }

  add(process: TracedProcess): void {
    const { shared, runner, tests } = this.#inputs;
    const touched = withoutSearch(process);
    if (tests.size === 0) {
      for (const [path, touch] of touched) if (!path.startsWith("/")) addTouch(shared, path, touch);
      return;
    }
    if (!this.#runners.has(process) && isIdleVitest(process, this.#reported))
      this.#loaders.set(process, { files: new Set(), firstAt: NEVER });
    this.#inputs.areNamed ||= process.args.some((word) => this.#testNames.has(posix.basename(word)));
    const onlySearches = isNodeRunner(process);
    const distinct = this.#loaders.has(process) ? oncePerSearch(process) : (times: number[]): number[] => times;
    for (const [path, touch] of touched) {
      // What the run has put outside the tree follows from what it read inside.
      if (path.startsWith("/") || this.#isForTests(process, path, touch)) continue;
      addTouch((touch.times[0] ?? 0) > this.#lastAt ? runner : shared, path, { ...touch, listedAt: [] });
      if (!onlySearches) for (const at of distinct(touch.listedAt)) this.#addListing(process, path, at);
      else if (touch.listedAt.length > 0) runner.listed.add(path);
    }
  }

  /** A search starts at a folder with tests, and lists each one below it once. A further listing has another purpose. */
  addListings(): void {
    for (const counts of this.#earlyListings.values()) {
      for (const [folder, count] of counts) {
        const above = folder === "" ? count : (counts.get(parentOf(folder)) ?? 0);
        const isSearch = count <= above + Number(above === 0 && this.#testFolders.has(folder));
        this.#inputs[isSearch ? "runner" : "shared"].listed.add(folder);
      }
    }
  }

  /** Whether a runner only touched the file in order to hand it to the tests that have it among their own reads. */
  #isForTests(process: TracedProcess, path: string, { use, times: [at = 0], wrote }: Touch): boolean {
    const loader = this.#loaders.get(process);
    if (wrote || use === "moved" || !this.#runners.has(process)) return false;
    if (this.#inputs.tests.has(path)) return use !== "opened" || loader !== undefined;
    const module = path.replace(/\.map$/, "");
    // What it read before its tests started, it read for its settings or a global set-up.
    return loader?.files.has(module) === true && MODULE.test(module) && at > loader.firstAt;
  }

  #addListing(process: TracedProcess, folder: string, at: number): void {
    const { shared, runner } = this.#inputs;
    const loader = this.#loaders.get(process);
    // While its workers run, vitest lists folders for them, as for `import.meta.glob`.
    const startsMore = this.#runners.has(process) && !loader && this.#testFolders.has(folder);
    if (at > this.#lastAt || startsMore) runner.listed.add(folder);
    else if (at < this.#firstAt) this.#countEarly(undefined, folder);
    else if (loader && at < loader.firstAt) this.#countEarly(loader, folder);
    else shared.listed.add(folder);
  }

  #countEarly(loader: Loader | undefined, folder: string): void {
    const counts = this.#earlyListings.get(loader) ?? new Map<string, number>();
    this.#earlyListings.set(loader, counts.set(folder, (counts.get(folder) ?? 0) + 1));
  }
}
