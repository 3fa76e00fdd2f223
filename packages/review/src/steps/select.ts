import { type Step, shellQuoted } from "@veto/core";
import type { Runnable } from "@veto/workspace";

/** A longer list may not fit a command line, and saves little. */
const MAX_FILES = 100;

/** The step that runs only these test files, if it has a `select`. */
export function selecting(step: Step & Runnable, files: readonly string[]): (Step & Runnable) | undefined {
  const distinct = [...new Set(files)].sort();
  if (step.select === undefined || distinct.length === 0 || distinct.length > MAX_FILES) return undefined;
  const words = distinct.map((file) => shellQuoted(file.startsWith("-") ? `./${file}` : file)).join(" ");
  return { ...step, run: step.select.replaceAll("{files}", () => words), coverage: undefined };
}
