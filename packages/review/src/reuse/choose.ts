// Chooses the test files that a run can do without. A file stays in whenever there is a doubt.
import { groupBy } from "@veto/syntax";
import { type Changes, hasTouched, isGreen, parentOf, type Reads, type Run } from "@veto/workspace";
import { allReads, type Inputs } from "./inputs.ts";
import { tiedTests } from "./ties.ts";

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
  const spared = new Spared(tests);
  spared.keepFolders(shared.listed);
  for (const [file, reads] of tests) if (isNeeded(file, reads)) spared.keep(file);

  // A runner fails if it finds no test, and so does one that is given a glob which matches nothing.
  for (const group of groupBy([...tests.keys()].sort(), (file) => [inputs.areNamed ? parentOf(file) : ""]).values()) {
    if (group.some((file) => !spared.files.has(file) && !changes.hasRemoved(file))) continue;
    const idle = group.filter((file) => spared.files.has(file));
    const file = idle.find((it) => tests.get(it)?.listed.size === 0) ?? idle[0];
    if (file !== undefined) spared.keep(file);
  }
  return [...spared.files].sort();
}

/** The test files that a run can still do without. One that stays has to find the other tests in each folder that it lists. */
class Spared {
  readonly files: Set<string>;
  readonly #byFolder: Map<string, string[]>;

  constructor(private readonly tests: Inputs["tests"]) {
    this.files = new Set(tests.keys());
    this.#byFolder = groupBy([...tests.keys()], (file) => [parentOf(file)]);
  }

  keep(file: string): void {
    if (this.files.delete(file)) this.keepFolders(this.tests.get(file)?.listed ?? []);
  }

  keepFolders(listed: Iterable<string>): void {
    const folders = new Set(listed);
    for (const folder of folders) {
      for (const file of this.#byFolder.get(folder) ?? []) {
        if (this.files.delete(file)) for (const next of this.tests.get(file)?.listed ?? []) folders.add(next);
      }
      this.#byFolder.delete(folder);
    }
  }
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
