import type { StepPolicy } from "@veto/core";
import { junitWithin, readJunit } from "./junit.ts";
import { Recorder, type Results } from "./results.ts";
import { readTap } from "./tap.ts";

const READERS = { junit: readJunit, tap: readTap };

/**
 * Reads a report from the texts of its files or, if it has no path, from standard output. `root` is where the tests
 * saw the tree. Throws InvalidReport.
 */
export async function readResults(
  { format, path }: NonNullable<StepPolicy["report"]>,
  texts: AsyncIterable<string> | Iterable<string>,
  root: string,
): Promise<Results> {
  const recorder = new Recorder(root);
  for await (const text of texts) {
    await READERS[format](format === "junit" && path === undefined ? junitWithin(text) : text, recorder);
  }
  return recorder.results;
}
