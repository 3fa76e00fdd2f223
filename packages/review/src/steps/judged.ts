import type { KnownWarning, Objection } from "@veto/core";
import type { Run } from "@veto/workspace";
import type { StepToRun } from "../blame/runs.ts";
import type { Comparison } from "../compare/compare.ts";

/** A step's run on the change, held against the base's. */
export interface JudgedStep {
  step: StepToRun;
  head: Run;
  /** Absent for a root commit, and where an exit code of 0 says all. */
  base: Run | undefined;
  comparison?: Comparison;
  objections: Objection[];
  warnings: KnownWarning[];
  /** How many reruns it took. */
  note?: string;
}
