import type { Side } from "@veto/workspace";

export interface Tally {
  passed: number;
  failed: number;
}

/** A test or a command that has failed on the change. */
export interface Suspect {
  head: Tally;
  /** Fresh runs only, but for a failure. Absent for a test that the base lacks. */
  base: Tally | undefined;
  /** How often earlier reviews saw it pass, since it last failed. */
  recordedPasses?: number;
  /** A compiler says the same every time. */
  isCompileError?: boolean;
  isKnownFlake?: boolean;
  /** Its first failure was to run out of time. */
  isTimeout?: boolean;
}

/**
 * `failed` every time on the change and never on the base; `unconfirmed` likewise, but too seldom to rule out a flake;
 * `flaky` on both sides; `unstable` on the change alone; or `unproven`, since the base fails it too.
 */
export type Verdict = "failed" | "unconfirmed" | "flaky" | "unstable" | "unproven";

/** Whether a suspect should run once more on a side. */
export type Plan = (side: Side, suspect: Suspect) => boolean;

/** About half of the promised 1 in 1,000, since what `select` leaves in doubt gets a second series of runs. */
const MAX_CHANCE_OF_FLAKE = 1 / 1900;
/** A test that only the change has is the change's own, flaky or not. */
const FAILURES_OF_NEW_TEST = 3;
/** The change gets so many runs to pass what the base fails too. */
const MAX_FAILURES = 6;
/** So many passes show that the base is steady. */
const STEADY_RUNS = 10;
/** So many passes show that one time-out was the machine's. */
const PASSES_AFTER_TIMEOUT = 3;
/** A step's budget may not cut off reruns that take less than this. */
const LEAST_BUDGET_S = 60;

export const tallyOf = (passed: number | boolean, failed: number | boolean): Tally => ({
  passed: Number(passed),
  failed: Number(failed),
});

/** Runs the suspects on the base and on the change in turns, and counts. `run` tells for each whether it passed. */
export async function repeat<Item extends Suspect>(
  suspects: Item[],
  run: (side: Side, suspects: Item[]) => Promise<(suspect: Item) => boolean>,
  plan: Plan,
): Promise<void> {
  for (let hasRun = true; hasRun; ) {
    hasRun = false;
    for (const side of ["base", "head"] as const) {
      const open = suspects.filter((suspect) => suspect[side] && plan(side, suspect));
      if (open.length === 0) continue;
      hasRun = true;
      const hasPassed = await run(side, open);
      for (const suspect of open) {
        const tally = suspect[side];
        if (tally) tally[hasPassed(suspect) ? "passed" : "failed"] += 1;
      }
    }
  }
}

/** The same for one command that has failed once on the change. */
export async function repeatOne(
  passes: (side: Side) => Promise<boolean>,
  plan: Plan,
  traits: Partial<Suspect> = {},
): Promise<Verdict> {
  const suspect = { head: tallyOf(0, 1), base: tallyOf(0, 0), ...traits };
  const run = async (side: Side): Promise<() => boolean> => {
    const hasPassed = await passes(side);
    return () => hasPassed;
  };
  await repeat([suspect], run, plan);
  return verdictOn(suspect);
}

export function verdictOn(suspect: Suspect): Verdict {
  const { head, base, isKnownFlake, isTimeout } = suspect;
  const failsOnBase = base !== undefined && base.failed > 0;
  if (head.passed > 0) return failsOnBase || isKnownFlake || (isTimeout && head.failed === 1) ? "flaky" : "unstable";
  if (failsOnBase) return "unproven";
  return isConfirmed(suspect) ? "failed" : "unconfirmed";
}

function isConfirmed({ head, base, recordedPasses = 0, isCompileError }: Suspect): boolean {
  if (!base) return true;
  if (head.failed < 2 || base.passed < 1) return false;
  return isCompileError === true || chanceOfFlake(head.failed, base.passed + recordedPasses) <= MAX_CHANCE_OF_FLAKE;
}

/** The chance of these results for a test that fails by chance, at the rate which makes them likeliest. */
export function chanceOfFlake(failures: number, passes: number): number {
  const rate = failures / (failures + passes);
  return rate ** failures * (1 - rate) ** passes;
}

/** Until each verdict is sure, or `hasTime` says no. Each side runs again at least once. */
export function untilSure(hasTime: () => boolean): Plan {
  return (side, suspect) => {
    const { head, base, isTimeout, isCompileError, recordedPasses = 0 } = suspect;
    const basePasses = base?.passed ?? 0;
    const isFirst = side === "base" ? basePasses === 0 && base?.failed === 0 : head.failed === 1;
    if (head.passed === 0 && isFirst) return true;
    if (!hasTime()) return false;
    switch (verdictOn(suspect)) {
      case "failed":
        return !base && !isCompileError && head.failed < FAILURES_OF_NEW_TEST;
      case "unconfirmed":
        return side === (basePasses < head.failed ? "base" : "head");
      case "unproven":
        return side === "head" && !isCompileError && head.failed < MAX_FAILURES;
      case "unstable":
        return side === "base" && basePasses + recordedPasses < STEADY_RUNS;
      case "flaky":
        return side === "head" && isTimeout === true && head.failed === 1 && head.passed < PASSES_AFTER_TIMEOUT;
    }
  };
}

/** Until the run that has failed passes, or has run so many more times. It has no control. */
export function untilItPasses(times: number): Plan {
  return (side, { head }) => side === "head" && head.passed === 0 && head.failed <= times;
}

export function budgetOf(seconds: number): () => boolean {
  const deadline = performance.now() + Math.max(seconds, LEAST_BUDGET_S) * 1000;
  return () => performance.now() < deadline;
}
