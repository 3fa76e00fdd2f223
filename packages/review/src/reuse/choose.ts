// Chooses the test files that a run can do without. A file stays in whenever there is a doubt.
import { type Changes, foldersAbove, hasTouched, isGreen, parentOf, type Reads, type Run } from "@veto/workspace";
import { allReads, type Inputs } from "./inputs.ts";

export function isUnaffected(inputs: Inputs, changes: Changes): boolean {
  return !allReads(inputs).some((reads) => changes.affects(reads));
}

/** The test files whose results in `run` still hold after `changes`, and that no other part of the run needs. */
export function chooseHidden(run: Run, inputs: Inputs, changes: Changes): string[] {
  const { shared, runner, tests } = inputs;
  const unsure = unsureFiles(run, inputs);
  if (!unsure || changes.affects(shared)) return [];
  const tied = tiedTests(tests);
  // What follows the tests may now make something else of the files that they leave.
  const isSequelEdited = changes.affects({ ...runner, listed: new Set() });
  const isNeeded = (file: string, reads: Reads): boolean =>
    unsure.has(file) ||
    tied.has(file) ||
    changes.affects(reads) ||
    (isSequelEdited && reads.wrote.size > 0) ||
    // A command that names the file, or reads it for another purpose such as checking types, would miss it.
    !runner.listed.has(parentOf(file)) ||
    hasTouched(shared, file) ||
    hasTouched(runner, file);
  const running = new Set([...tests].filter(([file, reads]) => isNeeded(file, reads)).map(([file]) => file));

  // A test that lists a folder has to find the other tests in it.
  const listed = new Set([shared, ...tests.values()].flatMap((reads) => [...reads.listed]));
  const candidates = [...tests.keys()].filter((file) => !running.has(file) && !listed.has(parentOf(file))).sort();
  // A runner fails if it finds no test, and so does one that is given a glob which matches nothing.
  const groupOf = (file: string): string => (inputs.areNamed ? parentOf(file) : "");
  const spared = new Set(candidates);
  const groups = new Set(
    [...tests.keys()].filter((file) => !spared.has(file) && !changes.hasRemoved(file)).map(groupOf),
  );
  for (const file of candidates) {
    if (!groups.has(groupOf(file))) spared.delete(file);
    groups.add(groupOf(file));
  }
  return [...spared];
}

/** The test files that `changes` reach. Undefined unless they reach nothing else, and those files stand alone. */
export function chooseAffected({ shared, runner, tests }: Inputs, changes: Changes): string[] | undefined {
  if (changes.affects(shared) || changes.affects(runner)) return undefined;
  const tied = tiedTests(tests);
  const affected = [...tests].filter(([, reads]) => changes.affects(reads));
  const standAlone = affected.every(([file, { wrote }]) => !tied.has(file) && wrote.size === 0);
  return standAlone ? affected.map(([file]) => file) : undefined;
}

/** The files with a failure, or that a failure may have cut short. Undefined if they cannot be told. */
function unsureFiles(run: Run, { tests }: Inputs): Set<string> | undefined {
  if (isGreen(run)) return new Set();
  const results = [...(run.report?.value?.values() ?? [])];
  const files = results.filter(({ failed, skipped }) => failed + skipped > 0).map(({ file = "" }) => file);
  return !run.unexplained && files.every((file) => tests.has(file)) ? new Set(files) : undefined;
}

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

/** Whether the files that did run have done something that makes the hidden ones matter after all. */
export function needsHidden(
  { earlier, fresh, joined }: Record<"earlier" | "fresh" | "joined", Inputs>,
  hidden: readonly string[],
  changes: Changes,
): boolean {
  const isHidden = new Set(hidden);
  const [folders, above] = [new Set(hidden.map(parentOf)), new Set(hidden.flatMap((file) => [...foldersAbove(file)]))];
  const some = (paths: Iterable<string>, among: ReadonlySet<string>): boolean => [...paths].some((it) => among.has(it));
  const missesThem = (reads: Reads): boolean =>
    some([...reads.opened, ...reads.looked], isHidden) ||
    some(reads.moved, above) ||
    (reads !== fresh.runner && some(reads.listed, folders));
  const spoilsAll = ({ wrote }: Reads): boolean => some(wrote, earlier.shared.opened);
  return (
    allReads(fresh).some(missesThem) ||
    some(changes.files, fresh.shared.opened) ||
    [...fresh.tests.values()].some(spoilsAll) ||
    some(tiedTests(joined.tests), isHidden)
  );
}
