import type { Step } from "@veto/core";
import type { Runnable } from "@veto/workspace";

/** With `onBase`, the change has a command of its own, which a maintainer has signed off, and the base keeps its old one. */
export type StepToRun = Step & Runnable & { onBase?: StepToRun | undefined };
