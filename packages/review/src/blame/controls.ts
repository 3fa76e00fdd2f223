import { checkNameOf, digestOf } from "@veto/core";
import { isGreen, type Run } from "@veto/workspace";
import { type Runs, retried, type StepToRun } from "./runs.ts";

interface ControlOptions {
  /** Only a run that this review has seen start will do. */
  fresh?: boolean;
  /** What `run.commands` calls it. Default: the step's check. */
  label?: string;
  runOnBase?: () => Promise<Run>;
}

/** The runs of one review's steps on its base. No failure in them ever comes from an earlier review. */
export class Controls {
  readonly #seen = new Map<string, Run>();

  constructor(private readonly runs: Runs) {}

  /** A root commit has none. */
  async get(step: StepToRun, options: ControlOptions = {}): Promise<Run | undefined> {
    if (!this.runs.hasBase) return undefined;
    const { fresh = false, label = checkNameOf(step) } = options;
    const { runOnBase = (): Promise<Run> => this.runs.run(step, { side: "base", label, fresh }) } = options;
    const key = digestOf([step.name, step.run, step.overlay?.key]);
    const seen = this.#seen.get(key);
    if (seen && !(fresh && seen.cached)) return seen;
    const run = await runControl(step, runOnBase);
    this.#seen.set(key, run);
    return run;
  }
}

/** A failure on the base excuses the change, so it has to show at least twice. */
async function runControl({ retries }: StepToRun, runOnBase: () => Promise<Run>): Promise<Run> {
  const first = await runOnBase();
  const isDone = (run: Run): boolean => isGreen(run) || (run !== first && run.ending !== "exited");
  return retried(first, Math.max(1, retries), runOnBase, isDone);
}
