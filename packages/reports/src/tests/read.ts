import type { StepPolicy } from "@veto/core";
import { asUtf8 } from "../lines.ts";
import { readGo } from "./go.ts";
import { readJest } from "./jest.ts";
import { junitWithin, readJunit } from "./junit.ts";
import { readLibtest } from "./libtest.ts";
import { Recorder } from "./recorder.ts";
import type { Results } from "./results.ts";
import { readTap } from "./tap.ts";

const READERS = { junit: readJunit, tap: readTap, go: readGo, libtest: readLibtest, jest: readJest };

/**
 * Reads a report from the texts of its files or, if it has no path, from standard output. `root` is where the tests
 * saw the tree. With `treePaths`, its files, a file that the report names from a subfolder gets its whole path.
 * Throws InvalidReport.
 */
export async function readResults(
  { format, path }: NonNullable<StepPolicy["report"]>,
  texts: AsyncIterable<string> | Iterable<string>,
  root: string,
  treePaths?: Iterable<string>,
): Promise<Results> {
  const recorder = new Recorder(root, treePaths);
  for await (const written of texts) {
    const text = asUtf8(written);
    await READERS[format](format === "junit" && path === undefined ? junitWithin(text) : text, recorder);
  }
  return recorder.results;
}
