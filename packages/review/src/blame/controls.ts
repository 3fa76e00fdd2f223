import { checkNameOf, digestOf } from "@veto/core";
import { isGreen, type Run, type Side } from "@veto/workspace";
import type { Review } from "../options.ts";
import type { BaseRuns } from "./base-runs.ts";
import { type Runs, retried, type StepToRun } from "./runs.ts";
import { shareControl, sharedControl } from "./shared-controls.ts";

interface ControlOptions {
  /** Only a run that this review has seen start will do. */
  fresh?: boolean;
  /** What `run.commands` calls it. Default: the step's check. */
  label?: string;
  runOnBase?: () => Promise<Run>;
}

/** The runs of one review's steps on its base. Only a green one ever comes from an earlier review. */
export class Controls {
  readonly #seen = new Map<string, Run>();

  /** `scope` stands for the tenant and the repository. */
  constructor(
    private readonly review: Review,
    private readonly runs: Runs,
    private readonly baseRuns: BaseRuns,
    private readonly scope: string,
  ) {}

  /** A root commit has none. */
  async get(step: StepToRun, options: ControlOptions = {}): Promise<Run | undefined> {
    if (!this.runs.hasBase) return undefined;
    const { fresh = false, label = checkNameOf(step) } = options;
    const { runOnBase = (): Promise<Run> => this.runs.run(step, { side: "base", label }) } = options;
    const key = this.#key(step, "base");
    const seen = this.#seen.get(key);
    if (seen && !(fresh && seen.cached)) return seen;

    const { signal } = this.review.caller;
    const run = await this.baseRuns.get(`${key} ${this.scope}`, { fresh, signal }, async () => {
      const shared = fresh || step.overlay ? undefined : await sharedControl(this.review, key);
      if (shared) return { ...shared, cached: true };
      const made = await runControl(step, runOnBase);
      await this.#share(step, key, made);
      return made;
    });
    this.review.options.onCache?.("base_result", run.cached === true);
    this.#seen.set(key, run);
    return run;
  }

  /** The step's control, if this worker has it without running anything. */
  known(step: StepToRun): Run | undefined {
    return this.runs.hasBase ? this.baseRuns.peek(`${this.#key(step, "base")} ${this.scope}`) : undefined;
  }

  /** Offers the change's green run as the control of later reviews, whose base has this tree once the change has landed. */
  async offer(step: StepToRun, run: Run): Promise<void> {
    const key = this.#key(step, "head");
    if (isGreen(run)) this.baseRuns.offer(`${key} ${this.scope}`, run);
    await this.#share(step, key, run);
  }

  #key({ name, run, overlay }: StepToRun, side: Side): string {
    return digestOf([this.runs.fingerprint(side), name, run, overlay?.key]);
  }

  /** An overlay's log is never shown, so it stays out of the store. */
  async #share(step: StepToRun, key: string, run: Run): Promise<void> {
    if (isGreen(run) && !step.overlay) await shareControl(this.review, key, run);
  }
}

/** A failure on the base excuses the change, so it has to show at least twice. */
async function runControl({ retries }: StepToRun, runOnBase: () => Promise<Run>): Promise<Run> {
  const first = await runOnBase();
  const isDone = (run: Run): boolean => isGreen(run) || (run !== first && run.ending !== "exited");
  return retried(first, Math.max(1, retries), runOnBase, isDone);
}
