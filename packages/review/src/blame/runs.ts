import type { Secret } from "@veto/core";
import {
  hitLimit,
  isGreen,
  type Run,
  type Runnable,
  type RunRequest,
  type Side,
  type Workspace,
} from "@veto/workspace";
import type { Request, Reuse } from "../reuse/reuse.ts";
import type { StepToRun, Variant } from "../steps/step-to-run.ts";
import { mergeRuns } from "./merge-runs.ts";
import { repeatOne, untilItPasses } from "./repeats.ts";
import { runWithServiceControl } from "./services.ts";

export type { StepToRun };

/** The one way in which checks run a command. */
export class Runs {
  /** The two are the same workspace, unless the change has commands of its own. */
  constructor(
    private readonly workspaces: Record<Side, Workspace>,
    readonly reuse: Reuse,
    readonly hasBase: boolean,
  ) {}

  giveSecrets(secrets: readonly Secret[]): void {
    for (const workspace of Object.values(this.workspaces)) workspace.giveSecrets(secrets);
  }

  /** Undefined if there was no need to run it. With `fresh` it runs whatever the cache holds. */
  bootstrap(side: Side, options?: { fresh: boolean }): Promise<Run | undefined> {
    return this.workspaces[side].bootstrap(side, options);
  }

  /** All that decides a side's runs, within one repository. */
  fingerprint(side: Side): string {
    return this.workspaces[side].fingerprintOf(side);
  }

  /** Runs a step once, unless one of its services fails, or its result is known. */
  run(step: Runnable & Variant, request: Request): Promise<Run> {
    const once = (asked: typeof step, { side, ...rest }: RunRequest): Promise<Run> => {
      const own = side === "base" && asked.onBase ? { ...asked, ...asked.onBase } : asked;
      return this.reuse.run(own, { side, ...rest });
    };
    return runWithServiceControl(once, step, request, this.hasBase);
  }

  /**
   * Runs a step under its `retries`. A run that met a limit is not repeated, since it is the dearest kind.
   * `isSettled` spares the retries of a red run that is good enough, and `first` is a run that was made already.
   */
  async withRetries(
    step: StepToRun,
    request: RunRequest,
    { isSettled, first }: { isSettled?: (run: Run) => Promise<boolean>; first?: Run | undefined } = {},
  ): Promise<Run> {
    const isDone = async (run: Run): Promise<boolean> =>
      isGreen(run) || hitLimit(run) || (await isSettled?.(run)) === true;
    const again = (): Promise<Run> => this.run(step, request);
    return retried(first ?? (await again()), step.retries, again, isDone);
  }
}

/** What a run shows together with up to so many more, which stop once `isDone`. */
export async function retried(
  first: Run,
  times: number,
  again: () => Promise<Run>,
  isDone: (run: Run) => Promise<boolean> | boolean,
): Promise<Run> {
  let run = first;
  if (times === 0 || (await isDone(run))) return run;
  const retry = async (): Promise<boolean> => {
    run = mergeRuns(run, await again());
    return isDone(run);
  };
  await repeatOne(retry, untilItPasses(times));
  return run;
}
