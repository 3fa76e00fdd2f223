// Divides what a run read among its test files. Whatever is not known to be one file's own counts for all of them.
import type { Trace, TracedProcess } from "@veto/sandbox";
import { addTouch, noReads } from "@veto/workspace";
import type { Inputs } from "./inputs.ts";
import { splitJestTurns } from "./jest-turns.ts";
import { findPrebundled } from "./prebundled.ts";
import { SharedPart } from "./shared-part.ts";
import { findNamedTests, findVitestWorkers, sourcesOf, type TestProcess } from "./test-processes.ts";

export interface TestFiles {
  /** By its name alone. */
  mayBe(path: string): boolean;
  reported: ReadonlySet<string>;
  /** Those that were left out of this run. */
  hidden: readonly string[];
}

const DEPENDENCY = /(?:^|\/)(?:node_modules|\.yarn|\.veto-cache)\//;
/** Tools share these between processes, and give the same result with them as without. */
const CACHE =
  /(?:^|\/)(?:node_modules\/\.cache|__pycache__|\.npm|\.cache)(?:\/|$)|^\/tmp\/(?:tsx-\d+|(?:node|v8)-compile-cache[^/]*)(?:\/|$)/;

/** Without `testFiles`, it is all shared. */
export function attribute(trace: Trace, testFiles: TestFiles | undefined): Inputs {
  const { processes, tests } = testFiles ? findTests(trace, testFiles) : { ...trace, tests: [] };
  const owners = ownersOf(processes, tests);
  const inputs: Inputs = { shared: noReads(), runner: noReads(), tests: new Map(), areNamed: false };
  for (const [process, owner] of owners) for (const file of owner.files) addToTest(inputs, file, process, owner);
  const rest = new SharedPart(inputs, owners, testFiles);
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
  const handedOut = new Map<TracedProcess | undefined, Set<string>>();
  for (const worker of workers) {
    const modules = handedOut.get(worker.process.parent) ?? new Set();
    handedOut.set(worker.process.parent, modules);
    for (const path of sourcesOf(worker)) modules.add(path);
  }
  const { sources, loadsThem } = findPrebundled(processes, workers);
  for (const path of sources) shared.opened.delete(path);
  for (const worker of workers) {
    const modules = (worker.isOpaque && handedOut.get(worker.process.parent)) || [];
    const unseen = [...(loadsThem(worker) ? sources : []), ...modules];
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
  const withMap = (source: string): string[] =>
    process.parent?.touched.has(`${source}.map`) ? [source, `${source}.map`] : [source];
  for (const [path, touch] of process.touched) {
    const sources = modules?.get(path);
    if (sources)
      for (const source of sources.flatMap(withMap)) (DEPENDENCY.test(source) ? shared : reads).opened.add(source);
    else if (CACHE.test(path)) addTouch(shared, path, { ...touch, wrote: false });
    // They are most of what a test reads, and seldom change.
    else addTouch(DEPENDENCY.test(path) && !touch.wrote ? shared : reads, path, touch);
  }
}
