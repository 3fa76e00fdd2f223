import { type Step, shellQuoted } from "@veto/core";
import type { Runnable } from "@veto/workspace";

/** A longer list saves little. */
const MAX_FILES = 100;
/** Linux takes 128 KB in one argument, and the command is one argument of the shell. */
const MAX_COMMAND_BYTES = 100_000;

/** The step that runs only these test files, if it has a `select`. */
export function selecting(
  step: Step & Runnable,
  files: readonly string[],
  most = MAX_FILES,
): (Step & Runnable) | undefined {
  const distinct = [...new Set(files)].sort();
  if (step.select === undefined || distinct.length === 0 || distinct.length > most) return undefined;
  const words = distinct.map((file) => shellQuoted(file.startsWith("-") ? `./${file}` : file)).join(" ");
  const run = step.select.replaceAll("{files}", () => words);
  return Buffer.byteLength(run) > MAX_COMMAND_BYTES ? undefined : { ...step, run, coverage: undefined };
}
