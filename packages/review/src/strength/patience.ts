import { hitLimit, type Run } from "@veto/workspace";
import type { JudgedStep } from "../steps/judged.ts";
import { filesReportedBy } from "../steps/select.ts";

/** Broken code is stopped after so many times the run of the unbroken, and later where that time is only a guess. */
const PATIENCE = { factor: 4, atLeastS: 5, ifGuessedS: 10 };
/** The unbroken code has to keep a limit with so much room, or the machine may just be slow. */
const ROOM = 2;

/** Runs one command within so many seconds. */
type Within = (seconds: number) => Promise<Run>;

/** Stops edited code that loops for ever, without taking a slow machine for that. */
export class Patience {
  /** How long the unbroken code takes, by command. */
  readonly #usualMs = new Map<string, number>();

  /** The result has met a limit only if the unbroken code keeps that, here and now. Undefined if that is not clear. */
  async run(judged: JudgedStep, edited: Within, unbroken: Within): Promise<Run | undefined> {
    const { run: command, timeout_s } = judged.step;
    for (let mayTryAgain = true; ; mayTryAgain = false) {
      const limit = Math.min(timeout_s, this.#limitFor(judged));
      const run = await edited(limit);
      if (!hitLimit(run)) return run;
      const control = await unbroken(timeout_s);
      if (hitLimit(control)) return undefined;
      this.#usualMs.set(command, control.durationMs);
      if (run.ending !== "timeout" || ROOM * control.durationMs <= limit * 1000) return run;
      if (!mayTryAgain || limit === timeout_s) return undefined;
    }
  }

  #limitFor({ step, head }: JudgedStep): number {
    const usualMs = this.#usualMs.get(step.run);
    if (usualMs !== undefined) return Math.max(PATIENCE.atLeastS, (PATIENCE.factor * usualMs) / 1000);
    const files = filesReportedBy(head).size;
    const share = step.selected ? Math.min(1, step.selected.length / files) : 1;
    return Math.max(PATIENCE.ifGuessedS, (PATIENCE.factor * share * head.durationMs) / 1000);
  }
}
