import type { Coverage } from "@veto/reports";
import { countOf, type Results } from "@veto/reports";
import type { Execution } from "@veto/sandbox";
import type { Reading } from "./report-files.ts";

/** What the test command did on one tree, over all its attempts. */
export interface SuiteRun {
  /** `bootstrap` if the tree could not be set up, so that the command never ran. */
  ending: Execution["ending"] | "bootstrap";
  exitCode: number | null;
  /** The command failed, and no failed test explains why. */
  unexplained: boolean;
  /** An attempt failed in a way that a later one did not. */
  recovered: boolean;
  log: Buffer;
  /** Present if the policy asks for it and the command came to its own end. */
  report?: Reading<Results> | undefined;
  coverage?: Reading<Coverage> | undefined;
}

export function isGreen({ unexplained, report }: SuiteRun): boolean {
  return !unexplained && (!report || (report.value !== undefined && countOf(report.value, "failed") === 0));
}

/** A timeout, or a limit on memory, processes or disk. */
export function hitLimit({ ending }: SuiteRun): boolean {
  return ending !== "exited" && ending !== "bootstrap";
}
