// Divides what a run read among its test files. Whatever is not known to be one file's own counts for all of them.
import { posix } from "node:path";
import type { Touch, Trace, TracedProcess } from "@veto/sandbox";
import { addTouch, foldersAbove, joinReads, noReads, parentOf, type Reads } from "@veto/workspace";
import { splitJestTurns } from "./jest-turns.ts";
import { findPrebundled } from "./prebundled.ts";
import { isNodeRunner, withoutSearch } from "./searches.ts";
import { ancestorsOf, findNamedTests, findVitestWorkers, type TestProcess } from "./test-processes.ts";

/** What a run of a step depends on. */
export interface Inputs {
  /** What may decide any test. */
  shared: Reads;
  /** The search for test files, and what was read once all tests had ended. It decides no single test. */
  runner: Reads;
  /** By test file. Empty unless the step is `isolated`, and its tests could be told apart. */
  tests: Map<string, Reads>;
  /** The runner was given the test files by name, as when a shell has expanded a glob. */
  areNamed: boolean;
}

export interface TestFiles {
  /** By its name alone. */
  mayBe(path: string): boolean;
  reported: ReadonlySet<string>;
  /** Those that were left out of this run. */
  hidden: readonly string[];
}

/** Other files, such as style sheets, can be copied into a module without being one. */
const MODULE = /\.(?:[cm]?[jt]sx?|json)$/;
const DEPENDENCY = /(?:^|\/)(?:node_modules|\.yarn|\.veto-cache)\//;
/** Tools share these between processes, and give the same result with them as without. */
const CACHE =
  /(?:^|\/)(?:node_modules\/\.cache|__pycache__|\.npm|\.cache)(?:\/|$)|^\/tmp\/(?:tsx-\d+|(?:node|v8)-compile-cache[^/]*)(?:\/|$)/;

export function allReads({ shared, runner, tests }: Inputs): Reads[] {
  return [shared, runner, ...tests.values()];
}

/** Without `testFiles`, it is all shared. */
export function attribute(trace: Trace, testFiles: TestFiles | undefined): Inputs {
  const { processes, tests } = testFiles ? findTests(trace, testFiles) : { ...trace, tests: [] };
  const owners = ownersOf(processes, tests);
  const inputs: Inputs = { shared: noReads(), runner: noReads(), tests: new Map(), areNamed: false };
  for (const [process, owner] of owners) for (const file of owner.files) addToTest(inputs, file, process, owner);
  const rest = new SharedPart(inputs, owners, testFiles?.hidden ?? []);
  for (const process of processes) if (!owners.has(process)) rest.add(process);
  rest.addListings();
  addUnseenModules(inputs, processes, tests);
  return inputs;
}

function findTests({ processes }: Trace, files: TestFiles): { processes: TracedProcess[]; tests: TestProcess[] } {
  const workers = findVitestWorkers(processes, files.reported);
  if (workers.length > 0) return { processes, tests: workers };
  return splitJestTurns(processes, files.reported) ?? { processes, tests: findNamedTests(processes, files.mayBe) };
}

/** What vitest's workers may have been handed under another name. */
function addUnseenModules({ shared, tests }: Inputs, processes: TracedProcess[], found: TestProcess[]): void {
  const workers = found.filter(({ modules }) => modules);
  const modules = new Set(workers.flatMap((worker) => [...(worker.modules?.values() ?? [])]));
  const { sources, loadsThem } = findPrebundled(processes, workers);
  for (const path of sources) shared.opened.delete(path);
  for (const worker of workers) {
    const loadsBundle = loadsThem(worker);
    const unseen = [...(loadsBundle ? sources : []), ...(worker.isOpaque ? modules : [])];
    for (const file of worker.files) for (const path of unseen) tests.get(file)?.opened.add(path);
  }
}

/** A test's process owns all that it starts. */
function ownersOf(processes: TracedProcess[], found: TestProcess[]): Map<TracedProcess, TestProcess> {
  const own = new Map(found.map((test) => [test.process, test]));
  const owners = new Map<TracedProcess, TestProcess>();
  for (const process of processes) {
    const owner = (process.parent && owners.get(process.parent)) ?? own.get(process);
    if (owner) owners.set(process, owner);
  }
  return owners;
}

function addToTest({ shared, tests }: Inputs, file: string, process: TracedProcess, { modules }: TestProcess): void {
  const reads = tests.get(file) ?? noReads();
  tests.set(file, reads);
  reads.opened.add(file);
  for (const [path, touch] of process.touched) {
    const module = modules?.get(path);
    if (module !== undefined) (DEPENDENCY.test(module) ? shared : reads).opened.add(module);
    else if (CACHE.test(path)) addTouch(shared, path, { ...touch, wrote: false });
    // They are most of what a test reads, and seldom change.
    else addTouch(DEPENDENCY.test(path) && !touch.wrote ? shared : reads, path, touch);
  }
}

/** Sorts what the processes that are no test's have read. */
class SharedPart {
  readonly #inputs: Inputs;
  readonly #runners = new Set<TracedProcess>();
  /** vitest's main process, with the files that it read for its workers. */
  readonly #loaders = new Map<TracedProcess, Set<string>>();
  readonly #testFolders: Set<string>;
  readonly #testNames: Set<string>;
  /** How often each folder was listed before the first test started. */
  readonly #earlyListings = new Map<string, number>();
  #firstAt = Number.POSITIVE_INFINITY;
  #lastAt = 0;

  constructor(inputs: Inputs, owners: Map<TracedProcess, TestProcess>, hidden: readonly string[]) {
    this.#inputs = inputs;
    this.#testFolders = new Set([...inputs.tests.keys(), ...hidden].flatMap((file) => [...foldersAbove(file)]));
    this.#testNames = new Set(Array.from(inputs.tests.keys(), (file) => posix.basename(file)));
    for (const [process, { modules }] of owners) {
      this.#firstAt = Math.min(this.#firstAt, process.startedAt);
      this.#lastAt = Math.max(this.#lastAt, process.endedAt);
      for (const ancestor of ancestorsOf(process)) this.#runners.add(ancestor);
      if (!modules || !process.parent) continue;
      const loaded = this.#loaders.get(process.parent) ?? new Set();
      this.#loaders.set(process.parent, loaded);
      for (const path of modules.values()) loaded.add(path);
    }
  }

  add(process: TracedProcess): void {
    const { shared, runner, tests } = this.#inputs;
    const touched = withoutSearch(process);
    if (tests.size === 0) {
      for (const [path, touch] of touched) if (!path.startsWith("/")) addTouch(shared, path, touch);
      return;
    }
    this.#inputs.areNamed ||= process.args.some((word) => this.#testNames.has(posix.basename(word)));
    const onlySearches = isNodeRunner(process);
    for (const [path, touch] of touched) {
      // What the run has put outside the tree follows from what it read inside.
      if (path.startsWith("/") || this.#isForTests(process, path, touch)) continue;
      addTouch((touch.times[0] ?? 0) > this.#lastAt ? runner : shared, path, { ...touch, listedAt: [] });
      if (!onlySearches) for (const at of touch.listedAt) this.#addListing(process, path, at);
      else if (touch.listedAt.length > 0) runner.listed.add(path);
    }
  }

  /** A search starts at a folder with tests, and lists each one below it once. A further listing has another purpose. */
  addListings(): void {
    for (const [folder, count] of this.#earlyListings) {
      const above = folder === "" ? count : (this.#earlyListings.get(parentOf(folder)) ?? 0);
      const isSearch = count <= above + Number(above === 0 && this.#testFolders.has(folder));
      this.#inputs[isSearch ? "runner" : "shared"].listed.add(folder);
    }
  }

  /** Whether a runner only touched the file in order to hand it to the tests that have it among their own reads. */
  #isForTests(process: TracedProcess, path: string, { use, times: [at = 0], wrote }: Touch): boolean {
    const loaded = this.#loaders.get(process);
    if (wrote || use === "moved" || !this.#runners.has(process)) return false;
    if (this.#inputs.tests.has(path)) return use !== "opened" || loaded !== undefined;
    // What it read before any test started, it read for its settings or a global set-up.
    return loaded?.has(path) === true && MODULE.test(path) && at > this.#firstAt;
  }

  #addListing(process: TracedProcess, folder: string, at: number): void {
    const { shared, runner } = this.#inputs;
    // While its workers run, vitest lists folders for them, as for `import.meta.glob`.
    const startsMore = this.#runners.has(process) && !this.#loaders.has(process) && this.#testFolders.has(folder);
    if (at > this.#lastAt || startsMore) runner.listed.add(folder);
    else if (at < this.#firstAt) this.#earlyListings.set(folder, (this.#earlyListings.get(folder) ?? 0) + 1);
    else shared.listed.add(folder);
  }
}

/** What a run of some test files shows, together with what is known of the hidden ones. */
export function joinInputs(earlier: Inputs, fresh: Inputs, hidden: readonly string[]): Inputs {
  const kept = hidden.map((file): [string, Reads] => [file, earlier.tests.get(file) ?? noReads()]);
  return {
    shared: joinReads([earlier.shared, fresh.shared]),
    runner: joinReads([earlier.runner, fresh.runner]),
    tests: new Map([...kept, ...fresh.tests]),
    areNamed: earlier.areNamed,
  };
}
