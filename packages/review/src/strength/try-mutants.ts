import type { Mutant } from "@veto/syntax";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { type Fate, MutantRuns } from "./mutant-runs.ts";
import { switchedTrials } from "./switches.ts";

/** Code that no test needs at all is a question. Any other survivor is advice. */
export const isQuestion = ({ kind }: Mutant): boolean => kind === "function" || kind === "branch";
/** For each mutant that is wanted, so many may fail to build. */
const UNBUILT_PER_MUTANT = 1;

const holds = (outer: Mutant, inner: Mutant): boolean =>
  outer.path === inner.path && outer.start <= inner.start && inner.end <= outer.end;

const overlap = (one: Mutant, other: Mutant): boolean =>
  one.path === other.path && one.start <= other.end && other.start <= one.end;

type Tally = Record<"mutants" | "caught" | "unbuilt" | "left", number>;

/** `put off` where the nearest tests do not catch a mutant that is only advice. The other tests get those all at once. */
type Outcome = Fate | "put off";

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
  const switched = await switchedTrials(context, steps, all.slice(0, (1 + UNBUILT_PER_MUTANT) * wanted));
  const outcomes = new Map<Mutant, Outcome>();
  const those = (...some: Outcome[]): Mutant[] => [...outcomes].flatMap(([it, was]) => (some.includes(was) ? it : []));
  const isMoot = (mutant: Mutant): boolean => those("survived").some((it) => isQuestion(it) && holds(it, mutant));
  const tryOne = async (mutant: Mutant): Promise<Outcome> => {
    const [isThorough, rebuild] = [isQuestion(mutant), installed.has(mutant.path)];
    const trial = rebuild ? undefined : switched.get(mutant);
    const shared = trial && (await runs.fateWhenSwitched(mutant.path, trial));
    if (shared === "caught") return shared;
    if (shared === "survived") return isThorough ? runs.fateOf([mutant], { isThorough, rebuild }) : "put off";
    // One mutant that does not compile spoils the build for all.
    if (shared) switched.clear();
    const nearby = await runs.fateNearby(mutant.path, { edits: await runs.editsFor([mutant]), rebuild });
    if (nearby === "survived" && !isThorough) return "put off";
    return nearby && nearby !== "survived" ? nearby : runs.fateOf([mutant], { isThorough, rebuild });
  };
  // Idle workers run the next mutants ahead. Their fates count in order, so the verdict is that of one worker.
  const started = new Map<Mutant, Promise<Outcome>>();
  const start = (mutant: Mutant): Promise<Outcome> => {
    const outcome = started.get(mutant) ?? tryOne(mutant);
    started.set(mutant, outcome);
    outcome.catch(() => undefined);
    return outcome;
  };
  // Bootstrap runs only in the review's own slot, and a shared build lies only there.
  const width = installed.size + switched.size > 0 ? 1 : await runs.width();
  let left = 0;
  try {
    for (const [index, mutant] of all.entries()) {
      if (isMoot(mutant)) continue;
      const unbuilt = those("unbuilt", "unclear").length;
      const room = wanted - (outcomes.size - unbuilt);
      if (room <= 0 || unbuilt > UNBUILT_PER_MUTANT * wanted || performance.now() > deadline) {
        left += 1;
        continue;
      }
      for (const next of all.slice(index, index + Math.min(width, room))) if (!isMoot(next)) void start(next);
      outcomes.set(mutant, await start(mutant));
    }
  } finally {
    await Promise.allSettled(started.values());
  }
  for (const [mutant, fate] of await tryTogether(runs, those("put off"), installed, deadline))
    outcomes.set(mutant, fate);
  const [survivors, caught] = [those("survived"), those("caught")];
  const tally = {
    mutants: survivors.length + caught.length,
    caught: caught.length,
    unbuilt: those("unbuilt", "unclear").length,
    left: left + those("put off").length,
  };
  return { tally, survivors, caught };
}

/** What its nearest tests miss, the others mostly miss too, and one run shows that for all such mutants. */
async function tryTogether(
  runs: MutantRuns,
  mutants: Mutant[],
  installed: ReadonlySet<string>,
  deadline: number,
): Promise<Map<Mutant, Fate>> {
  const fates = new Map<Mutant, Fate>();
  const apart = mutants.filter((it, index) => !mutants.slice(0, index).some((other) => overlap(it, other)));
  const groups = [apart, ...mutants.filter((it) => !apart.includes(it)).map((it) => [it])];
  for (const group of groups) {
    if (group.length === 0 || performance.now() > deadline) continue;
    const fate = await runs.fateOf(group, {
      isThorough: false,
      rebuild: group.some(({ path }) => installed.has(path)),
    });
    if (fate === "survived" || group.length === 1) for (const mutant of group) fates.set(mutant, fate);
    else groups.push(...group.map((it) => [it]));
  }
  return fates;
}
