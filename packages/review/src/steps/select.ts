import { posix } from "node:path";
import { shellQuoted } from "@veto/core";
import type { TestResult } from "@veto/reports";
import type { Run } from "@veto/workspace";
import type { StepToRun } from "./step-to-run.ts";

/** A longer list saves little. */
const MAX_FILES = 100;
/** Linux takes 128 KB in one argument, and the command is one argument of the shell. */
const MAX_COMMAND_BYTES = 100_000;

/** The step that runs only these test files, if it has a `select`. The command gets them relative to its `dir`. */
export function selecting(step: StepToRun, files: readonly string[], most = MAX_FILES): StepToRun | undefined {
  const distinct = [...new Set(files)].sort();
  if (step.select === undefined || distinct.length === 0 || distinct.length > most) return undefined;
  const paths = distinct.map((file) => posix.relative(posix.join("/", step.dir ?? ""), `/${file}`));
  const words = paths.map((path) => shellQuoted(path.startsWith("-") ? `./${path}` : path)).join(" ");
  const run = step.select.replaceAll("{files}", () => words);
  const onBase = step.onBase && selecting(step.onBase, files, most);
  if (Buffer.byteLength(run) > MAX_COMMAND_BYTES || (step.onBase && !onBase)) return undefined;
  return { ...step, run, onBase, selected: distinct, coverage: undefined };
}

/** The same for the files of these tests. Undefined unless the report names the file of each. */
export function selectingFilesOf(step: StepToRun, tests: readonly TestResult[]): StepToRun | undefined {
  const files = tests.flatMap(({ file }) => file ?? []);
  return files.length === tests.length ? selecting(step, files) : undefined;
}

/** It holds `undefined` if the report has a test without a file. */
export function filesReportedBy({ report }: Run): Set<string | undefined> {
  return new Set(Array.from(report?.value?.values() ?? [], ({ file }) => file));
}
