import type { Mutant } from "@veto/syntax";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { type Fate, MutantRuns } from "./mutant-runs.ts";

/** Code that no test needs at all is a question. Any other survivor is advice. */
export const isQuestion = ({ kind }: Mutant): boolean => kind === "function" || kind === "branch";
/** For each mutant that is wanted, so many may fail to build. */
const UNBUILT_PER_MUTANT = 1;

const holds = (outer: Mutant, inner: Mutant): boolean =>
  outer.path === inner.path && outer.start <= inner.start && inner.end <= outer.end;

type Tally = Record<"mutants" | "caught" | "unbuilt" | "left", number>;

/** Runs the mutants in their order, until the policy's number or its time is used up. `installed` files need bootstrap again. */
export async function tryMutants(
  context: SandboxContext,
  steps: JudgedStep[],
  all: Mutant[],
  installed: ReadonlySet<string>,
): Promise<{ tally: Tally; survivors: Mutant[]; caught: Mutant[] }> {
  const { mutants: wanted, budget_s } = context.rules.strength;
  const deadline = performance.now() + budget_s * 1000;
  const runs = new MutantRuns(context, steps, "mutant");
  const tally = { mutants: 0, caught: 0, unbuilt: 0, left: 0 };
  const [survivors, caught]: [Mutant[], Mutant[]] = [[], []];
  const isMoot = (mutant: Mutant): boolean => survivors.some((outer) => isQuestion(outer) && holds(outer, mutant));
  // Idle workers run the next mutants ahead. Their fates count in order, so the verdict is that of one worker.
  const fates = new Map<Mutant, Promise<Fate>>();
  const start = (mutant: Mutant): Promise<Fate> => {
    const fate =
      fates.get(mutant) ?? runs.fateOf(mutant, { isThorough: isQuestion(mutant), rebuild: installed.has(mutant.path) });
    fates.set(mutant, fate);
    fate.catch(() => undefined);
    return fate;
  };
  // Bootstrap runs only in the review's own slot.
  const width = installed.size > 0 ? 1 : await runs.width();
  try {
    for (const [index, mutant] of all.entries()) {
      if (isMoot(mutant)) continue;
      if (tally.mutants >= wanted || tally.unbuilt > UNBUILT_PER_MUTANT * wanted || performance.now() > deadline) {
        tally.left += 1;
        continue;
      }
      const batch = all.slice(index, index + Math.min(width, wanted - tally.mutants));
      for (const next of batch) if (!isMoot(next)) void start(next);
      const fate = await start(mutant);
      tally[fate === "caught" || fate === "survived" ? "mutants" : "unbuilt"] += 1;
      if (fate === "caught") caught.push(mutant);
      if (fate === "survived") survivors.push(mutant);
    }
  } finally {
    await Promise.allSettled(fates.values());
  }
  return { tally: { ...tally, caught: caught.length }, survivors, caught };
}
