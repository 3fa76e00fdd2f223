import type { TestPolicy } from "@veto/core";
import type { Captured, Workspace } from "@veto/sandbox";
import { readReports, TOO_LARGE } from "./files.ts";
import { junitWithin, readJunit } from "./junit.ts";
import { InvalidReport } from "./limits.ts";
import { Recorder, type Results } from "./results.ts";
import { readTap } from "./tap.ts";

const READERS = { junit: readJunit, tap: readTap };

/** Reads the report from its files or, if the policy names none, from standard output. Throws InvalidReport. */
export async function readResults(
  { format, path }: NonNullable<TestPolicy["report"]>,
  workspace: Workspace,
  stdout: Captured | undefined,
): Promise<Results> {
  const recorder = new Recorder(workspace.root);
  if (path !== undefined) {
    for await (const text of readReports(workspace, path)) await READERS[format](text, recorder);
    return recorder.results;
  }
  if (stdout?.cut) throw new InvalidReport(TOO_LARGE);
  const output = new TextDecoder().decode(stdout?.bytes);
  await READERS[format](format === "junit" ? junitWithin(output) : output, recorder);
  return recorder.results;
}
