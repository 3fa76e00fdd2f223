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
  isKnownFlake: boolean;
}

/**
 * `failed` every time on the change and never on the base; `flaky` on both sides; `unstable` on the change alone; or
 * `unproven`, since it never passed on the change but the base fails it too.
 */
export type Verdict = "failed" | "flaky" | "unstable" | "unproven";

export interface Plan {
  pairs: number;
  /** So many passes show that the base is steady. */
  steadyRuns: number;
  hasTime(): boolean;
}

/** A test that fails a share p of its runs is blamed with a chance of p⁶(1-p)⁵, which is at most 1 in 1,958. */
export const PAIRS = 5;
export const STEADY_RUNS = 10;

export function verdictOn({ head, base, isKnownFlake }: Suspect): Verdict {
  const failsOnBase = base !== undefined && base.failed > 0;
  if (head.passed === 0) return failsOnBase ? "unproven" : "failed";
  return failsOnBase || isKnownFlake ? "flaky" : "unstable";
}

/** Runs the suspects on the base and on the change in turns, and counts. `run` tells for each whether it passed. */
export async function repeat<Item extends Suspect>(
  suspects: Item[],
  run: (side: Side, suspects: Item[]) => Promise<(suspect: Item) => boolean>,
  { pairs, steadyRuns, hasTime }: Plan,
): Promise<void> {
  const count = async (side: Side, isOpen: (suspect: Item) => boolean): Promise<boolean> => {
    const open = suspects.filter(isOpen);
    const hasPassed = open.length > 0 && (await run(side, open));
    for (const suspect of open) {
      const tally = suspect[side];
      if (tally && hasPassed) tally[hasPassed(suspect) ? "passed" : "failed"] += 1;
    }
    return open.length > 0;
  };
  const lacksPasses = ({ base }: Item, wanted: number): boolean => base?.failed === 0 && base.passed < wanted;
  for (let pair = 1; pair <= pairs && (pair === 1 || hasTime()); pair++) {
    await count("base", (suspect) => suspect.head.passed === 0 && lacksPasses(suspect, pair));
    await count("head", ({ head }) => head.passed === 0 && head.failed <= pair);
  }
  const isInDoubt = (suspect: Item): boolean => verdictOn(suspect) === "unstable" && lacksPasses(suspect, steadyRuns);
  while (hasTime() && (await count("base", isInDoubt)));
}
