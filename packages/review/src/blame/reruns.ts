import type { TestResult } from "@veto/reports";
import { hitLimit, type Run, type Side } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { finderOf } from "../compare/finder.ts";
import { selecting } from "../steps/select.ts";
import { mergeRuns } from "./merge-runs.ts";
import { budgetOf, repeat, type Suspect, untilSure, verdictOn } from "./repeats.ts";
import type { StepToRun } from "./runs.ts";
import { doesBetter, isBroken, timedOut } from "./verdict.ts";

/** With no `test`, the suspect is the command as a whole. */
export interface Failure extends Suspect {
  test?: TestResult;
  onBase?: TestResult | undefined;
}

/** A run that has hung is not waited for as long again: both sides get half the limit or a minute, or ten times the base's time. */
function limitAfterHang({ timeout_s }: StepToRun, base: Run): number {
  return Math.min(timeout_s, Math.max(Math.min(timeout_s / 2, 60), (10 * base.durationMs) / 1000));
}

/** Runs a step's failures again, to tell a flake from a fault of the change. */
export class Reruns {
  readonly count: Record<Side, number> = { base: 0, head: 0 };
  readonly #hasTime: () => boolean;

  constructor(
    private readonly context: SandboxContext,
    private readonly step: StepToRun,
    private readonly label: string,
  ) {
    this.#hasTime = budgetOf(step.rerun_s);
  }

  /** Fills in the tallies, and gives the change's run with all that the reruns add to it. */
  async settle(failures: Failure[], { head, base }: Record<Side, Run>, maySelect: boolean): Promise<Run> {
    const plan = untilSure(this.#hasTime);
    const timeout_s = timedOut(head) && !hitLimit(base) ? limitAfterHang(this.step, base) : this.step.timeout_s;
    let merged = head;
    const runner = (isWhole: boolean) => async (side: Side, open: Failure[]) => {
      const step = (!isWhole && this.#selecting(open)) || this.step;
      const run = await this.context.runs.run({ ...step, timeout_s }, { side, label: this.label });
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
      open = this.#hasTime() ? failures.filter((it) => ["unstable", "unproven"].includes(verdictOn(it))) : [];
      for (const failure of open) Object.assign(failure, before.get(failure));
    }
    await repeat(open, runner(true), plan);
    return merged;
  }

  #selecting(failures: Failure[]): StepToRun | undefined {
    const { base, head } = this.context.change.sources;
    const files = failures.flatMap(({ test, base: tally }) =>
      test?.file && head.hashOf(test.file) && (!tally || base.hashOf(test.file)) ? test.file : [],
    );
    return files.length === failures.length ? selecting(this.step, files) : undefined;
  }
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
