import { joinReads, noReads, type Reads } from "@veto/workspace";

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

export function allReads({ shared, runner, tests }: Inputs): Reads[] {
  return [shared, runner, ...tests.values()];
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

/** What a run of only these test files depends on. */
export function ofTests(inputs: Inputs, files: readonly string[]): Inputs {
  const wanted = new Set(files);
  const tests = new Map([...inputs.tests].filter(([file]) => wanted.has(file)));
  return tests.size === wanted.size ? { ...inputs, tests } : inputs;
}
