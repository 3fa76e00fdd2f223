import type { Step } from "@veto/core";
import { identityOf, isBuildFailure, looseIdentityOf, type Results, type TestResult } from "@veto/reports";
import { mergeRuns, type Run, type Runnable, type Side } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { doesBetter, isBroken } from "./blame.ts";
import { PAIRS, repeat, STEADY_RUNS, type Suspect, type Tally, verdictOn } from "./repeats.ts";
import { selecting } from "./select.ts";

/** With no `test`, the suspect is the command as a whole. */
export interface Failure extends Suspect {
  test?: TestResult;
  onBase?: TestResult | undefined;
}

const DEFAULT_BUDGET_S = 120;

/** Runs a step's failures again, to tell a flake from a fault of the change. */
export class Reruns {
  readonly count: Record<Side, number> = { base: 0, head: 0 };
  readonly #deadline: number;

  constructor(
    private readonly context: SandboxContext,
    private readonly step: Step & Runnable,
    private readonly label: string,
  ) {
    this.#deadline = performance.now() + (step.rerun_s ?? DEFAULT_BUDGET_S) * 1000;
  }

  /** Fills in the tallies, and gives the change's run with all that the reruns add to it. */
  async settle(failures: Failure[], head: Run, maySelect: boolean): Promise<Run> {
    const hasTime = (): boolean => performance.now() < this.#deadline;
    const plan = {
      // A compiler says the same every time.
      pairs: failures.every((failure) => failsToBuild(failure, head)) ? 1 : PAIRS,
      steadyRuns: STEADY_RUNS,
      hasTime,
    };
    let merged = head;
    const runner = (isWhole: boolean) => async (side: Side, open: Failure[]) => {
      const step = (!isWhole && this.#selecting(open)) || this.step;
      const run = await this.context.workspace.run(step, { side, label: this.label });
      const hasPassed = passesIn(run, side, head);
      this.count[side] += 1;
      if (isWhole && side === "head" && open.some(hasPassed)) merged = mergeRuns(merged, run);
      return hasPassed;
    };
    let open = failures;
    if (maySelect && this.#selecting(failures)) {
      const before = new Map(failures.map((it) => [it, { head: { ...it.head }, base: it.base && { ...it.base } }]));
      await repeat(failures, runner(false), plan);
      // A test that does otherwise alone than among the others may depend on them, so the whole suite has the last word.
      open = hasTime() ? failures.filter((it) => ["unstable", "unproven"].includes(verdictOn(it))) : [];
      for (const failure of open) Object.assign(failure, before.get(failure));
    }
    await repeat(open, runner(true), plan);
    return merged;
  }

  #selecting(failures: Failure[]): Runnable | undefined {
    const { base, head } = this.context.change.sources;
    const files = failures.flatMap(({ test, base: tally }) =>
      test?.file && head.hashOf(test.file) && (!tally || base.hashOf(test.file)) ? test.file : [],
    );
    return files.length === failures.length ? selecting(this.step, files) : undefined;
  }
}

export const tallyOf = (passed: number | boolean, failed: number | boolean): Tally => ({
  passed: Number(passed),
  failed: Number(failed),
});

function failsToBuild({ test }: Failure, { log }: Run): boolean {
  return (!test || test.standIn === "setup") && isBuildFailure(log.toString("utf8", 0, 2 ** 20));
}

function passesIn(run: Run, side: Side, first: Run): (failure: Failure) => boolean {
  const results = run.report?.value;
  const find = results && finderOf(results);
  return ({ test, onBase }) => {
    if (!test) return side === "base" ? doesBetter(run, first) : !isBroken(run);
    const now = find?.(side === "base" ? (onBase ?? test) : test);
    // What stands for a failed import or hook is absent when all is well.
    if (!now) return test.standIn !== undefined && !isBroken(run);
    return now.passed > 0 && now.failed <= (onBase?.failed ?? 0);
  };
}

/** Finds a test of one run in another, although its title may hold a time or an id. */
export function finderOf(results: Results): (test: TestResult) => TestResult | undefined {
  let loose: Results | undefined;
  return (test) => {
    const exact = results.get(identityOf(test));
    if (exact || looseIdentityOf(test) === identityOf(test)) return exact;
    // Of several that look alike, a failing one stands for all.
    loose ??= new Map([...results.values()].sort((a, b) => a.failed - b.failed).map((it) => [looseIdentityOf(it), it]));
    return loose.get(looseIdentityOf(test));
  };
}
