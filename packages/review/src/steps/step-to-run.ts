import type { Step } from "@veto/core";
import type { Runnable } from "@veto/workspace";

export interface Variant {
  /** The change has a command of its own, which a maintainer has signed off, and the base keeps this old one. */
  onBase?: StepToRun | undefined;
  /** The command is the step's `select`, with these test files. */
  selected?: readonly string[] | undefined;
}

export type StepToRun = Step & Runnable & Variant;
