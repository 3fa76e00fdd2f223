import { groupBy } from "@veto/syntax";
import { type Difference, isDifference, judge, signatureOf } from "../difference.ts";
import type { Scenario, World } from "../guest/protocol.ts";
import { smallerThan } from "../inputs/shrink.ts";
import { SIDES } from "../project.ts";
import type { Runs } from "../replay/replayer.ts";
import { sizeOf } from "../values/value.ts";
import type { Search } from "./search.ts";
import { calleeOf, type Tools, type Trial } from "./trial.ts";

const MAX = { confirmed: 40, hanging: 2, shrinkRounds: 4, withHistory: 8, histories: 6 };
/** Code has to agree with itself so often. Even where it has been steady, a new input may reach a source of chance. */
const TIMES = { steady: 4, unsteady: 10 };
const PATIENCE_TO_CONFIRM_MS = 1500;

export interface Confirmed {
  difference: Difference;
  isRecorded: boolean;
  /** In the base, in the head, and in each of the other worlds that were asked for. */
  runs: Runs[];
}

const differingPart = ({ verdict, scenario }: Trial): Scenario => (isDifference(verdict) ? verdict.scenario : scenario);

const hangs = ({ verdict }: Trial): boolean =>
  isDifference(verdict) && [verdict.old, verdict.now].some(({ ending }) => ending === "hangs");

/** Turns the differences that a search met into witnesses: repeatable from a fresh start, and small. */
export class Witnesses {
  constructor(
    private readonly tools: Tools,
    private readonly search: Search,
  ) {}

  /** Of a varied sample of these trials, those that differ again. */
  async confirm(trials: Trial[], others: World[]): Promise<Confirmed[]> {
    const sample = this.#sample(trials);
    const confirmed = await this.#confirm(
      sample.map((trial) => ({ ...trial, scenario: differingPart(trial) })),
      others,
    );
    if (confirmed.length > 0 || !this.search.isSteady) return confirmed;
    return this.#confirm(
      sample.slice(0, MAX.withHistory).flatMap((trial) => this.#withHistory(trial)),
      others,
    );
  }

  async #confirm(attempts: Pick<Trial, "scenario" | "isRecorded">[], others: World[]): Promise<Confirmed[]> {
    const all = await this.#repeat(
      attempts.map(({ scenario }) => scenario),
      others,
    );
    return attempts.flatMap(({ scenario, isRecorded = false }, index) => {
      const runs = all[index] ?? [];
      const difference = judge(scenario, runs[0], runs[1], this.tools.leniency);
      return isDifference(difference) ? { difference, isRecorded, runs } : [];
    });
  }

  /** A module may remember an earlier call, as a cache with the wrong key does. Such a call most likely shares an argument. */
  #withHistory(trial: Trial): { scenario: Scenario }[] {
    const { trials } = this.search;
    const textsOf = ({ scenario }: Trial): string[] => scenario[0]?.args.map((arg) => JSON.stringify(arg)) ?? [];
    const own = textsOf(trial);
    const shared = (other: Trial): number => textsOf(other).filter((text, index) => text === own[index]).length;
    const isAlike = ({ scenario }: Trial): boolean =>
      scenario.length === 1 && calleeOf(scenario) === calleeOf(trial.scenario);
    const earlier = isAlike(trial) ? trials.slice(0, trials.indexOf(trial)).filter(isAlike) : [];
    const likeliest = earlier.sort((a, b) => shared(b) - shared(a)).slice(0, MAX.histories);
    return [trial, ...likeliest]
      .map(({ scenario }) => ({ scenario: [...scenario, ...trial.scenario] }))
      .slice(0, earlier.length);
  }

  /** The smallest of each sort first, where a sort is a way of differing on a way through the changed lines. */
  #sample(trials: Trial[]): Trial[] {
    const { paths } = this.search;
    const sortOf = (trial: Trial): string => {
      const signature = isDifference(trial.verdict) && signatureOf(trial.verdict);
      return JSON.stringify([trial.isRecorded, calleeOf(differingPart(trial)), signature, paths.changesHitBy(trial)]);
    };
    const sized = trials
      .map((trial) => ({ trial, size: sizeOf(differingPart(trial)) }))
      .sort((a, b) => a.size - b.size);
    const turns = [...groupBy(sized, ({ trial }) => [sortOf(trial)]).values()].flatMap((sort) => {
      const ways = [...groupBy(sort, ({ trial }) => [paths.takenBy(trial).join()]).values()];
      return ways.flatMap((same, way) => same.map(({ trial }, place) => ({ trial, turn: way + place * ways.length })));
    });
    // The tests' own calls show what a change means to do.
    const rank = ({ trial, turn }: (typeof turns)[number]): number => (trial.isRecorded && turn === 0 ? -1 : turn);
    const own = turns.filter((it) => rank(it) < 0).slice(0, MAX.confirmed / 2);
    const rest = turns.filter((it) => !own.includes(it)).sort((a, b) => a.turn - b.turn);
    const ordered = [...own, ...rest].map(({ trial }) => trial);
    // Each that hangs costs its whole patience in every world.
    const hanging = new Set(ordered.filter(hangs).slice(MAX.hanging));
    return ordered.filter((trial) => !hanging.has(trial)).slice(0, MAX.confirmed);
  }

  /** The base runs before the head and after it, so that a clock which moves in between shows as unsteady. */
  async #repeat(scenarios: Scenario[], others: World[]): Promise<Runs[][]> {
    const { replayer, sides } = this.tools;
    const drawsNumbers = ({ runs }: Trial): boolean =>
      SIDES.some((side) => [...(runs[side]?.texts ?? [])].some((text) => text.endsWith('"isRandom":true}')));
    const isSteady = this.search.isSteady && !this.search.differing().some(drawsNumbers);
    const fresh = [sides.base, sides.head, sides.base];
    // The other worlds only show which edit causes a difference that these three have confirmed.
    const whenFresh = { times: isSteady ? TIMES.steady : TIMES.unsteady, patienceMs: PATIENCE_TO_CONFIRM_MS };
    const settings = { times: isSteady ? 1 : 2, freshWorlds: fresh.length, whenFresh };
    return (await replayer.run(scenarios, [...fresh, ...others], settings)).map(([base, head, again, ...rest]) => {
      for (const text of again?.texts ?? []) base?.texts.add(text);
      return base && head ? [base, head, ...rest] : [];
    });
  }

  /** The smallest form of each difference. In `control`, if there is one, it must still be absent. */
  async shrink(differences: Difference[], control: World | undefined): Promise<Difference[]> {
    const { replayer, sides, variations, dice } = this.tools;
    const others = control ? [control] : [];
    const shrinking = differences.map((original) => ({ original, best: original }));
    // Each try of a call that hangs costs its whole patience.
    let open = shrinking.filter(({ original }) => original.now.ending !== "hangs");
    for (let round = 0; round < MAX.shrinkRounds && open.length > 0; round++) {
      const tries = open.flatMap((it) =>
        smallerThan(it.best.scenario, variations.signatures, dice).map((scenario) => ({ it, scenario })),
      );
      const scenarios = tries.map(({ scenario }) => scenario);
      const runs = await replayer.run(scenarios, [sides.base, sides.head, ...others], { times: this.search.times });
      const improved = new Set<(typeof open)[number]>();
      for (const [index, { it, scenario }] of tries.entries()) {
        const smaller = this.#likeOriginal(it.original, scenario, runs[index]);
        if (!smaller || sizeOf(smaller.scenario) >= sizeOf(it.best.scenario)) continue;
        it.best = smaller;
        improved.add(it);
      }
      open = [...improved];
    }
    if (shrinking.every(({ original, best }) => original === best)) return differences;
    const again = await this.#repeat(
      shrinking.map(({ best }) => best.scenario),
      others,
    );
    return shrinking.map(
      ({ original, best }, index) => this.#likeOriginal(original, best.scenario, again[index]) ?? original,
    );
  }

  #likeOriginal(original: Difference, scenario: Scenario, [base, head, control]: Runs[] = []): Difference | undefined {
    const { leniency } = this.tools;
    const verdict = judge(scenario, base, head, leniency);
    if (!isDifference(verdict) || signatureOf(verdict) !== signatureOf(original)) return undefined;
    // A witness that has lost a field which the code needs is smaller, and shows only nonsense.
    const nonsense = ({ old, now }: Difference): number =>
      JSON.stringify([old, now]).match(/NaN|undefined/g)?.length ?? 0;
    const hasSameCause = !control || judge(scenario, base, control, leniency) === "same";
    return hasSameCause && nonsense(verdict) <= nonsense(original) ? verdict : undefined;
  }
}
