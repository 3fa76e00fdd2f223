import { groupBy } from "@veto/syntax";
import { type Difference, isDifference, judge, signatureOf, type Verdict } from "./difference.ts";
import type { Scenario, World } from "./guest/protocol.ts";
import type { Dice } from "./inputs/dice.ts";
import { smallerThan } from "./inputs/shrink.ts";
import type { Variations } from "./inputs/variations.ts";
import { linesOf } from "./program/edits.ts";
import { pointsOn } from "./program/points.ts";
import type { Program } from "./program/program.ts";
import type { Side } from "./project.ts";
import type { Replayer, Runs } from "./replay/replayer.ts";
import type { Leniency } from "./values/equal.ts";
import { originOf, sizeOf } from "./values/value.ts";

/** The budget counts calls and not seconds, so that a busy machine finds the same witness as an idle one. */
export const BUDGET = { rounds: 3, callsPerRound: 1500, suspects: 40, shrinkRounds: 4 };
/** Code that draws random numbers has to agree with itself so often. */
const TIMES = { usual: 3, random: 12 };
const MAX_AIMED_PATHS = 30;
const PATIENCE_TO_CONFIRM_MS = 1500;

export interface Trial {
  scenario: Scenario;
  verdict: Verdict;
  runs: Record<Side, Runs | undefined>;
  /** A test made exactly these calls. */
  isRecorded: boolean;
}

export interface Tools {
  program: Program;
  replayer: Replayer;
  variations: Variations;
  dice: Dice;
  leniency: Leniency;
  worlds: Record<Side, World>;
}

const SIDES = ["base", "head"] as const;

/** Looks for scenarios on which the two sides differ. Each round varies those that came closest to the change. */
export class Search {
  readonly trials: Trial[] = [];
  readonly #aimed = new Set<Trial>();
  readonly #tried = new Set<string>();
  /** The ids of the points on changed lines, and of those in all affected code. */
  readonly #changed: Record<Side, number[][]> = { base: [], head: [] };
  readonly #affected: Record<Side, Set<number>> = { base: new Set(), head: new Set() };
  #times = 2;

  constructor(private readonly tools: Tools) {
    const { program } = tools;
    for (const side of SIDES) {
      for (const edit of program.edits) {
        const { points = [] } = program.versions.get(edit.file)?.[side] ?? {};
        for (const line of linesOf(edit, side))
          this.#changed[side].push(...pointsOn(points, line).map(({ ids }) => ids));
      }
      for (const module of program.changedModules(side)) {
        const nodes = program.affectedDeclarations(module).map(({ node }) => node);
        const within = module.points.filter(({ line }) =>
          nodes.some((node) => node.line <= line && line <= node.endLine),
        );
        for (const id of within.flatMap(({ ids }) => ids)) this.#affected[side].add(id);
      }
    }
  }

  async run(recorded: Scenario[], others: Scenario[]): Promise<void> {
    await this.#try([...recorded, ...others], new Set(recorded));
    const isSteady = this.trials.every(({ runs }) => SIDES.every((side) => (runs[side]?.texts.size ?? 0) <= 1));
    if (isSteady) this.#times = 1;
    for (let round = 1; round <= BUDGET.rounds; round++) {
      // The last round is for a change that has shown neither a difference nor all of its lines.
      const isSettled = this.trials.some(({ verdict }) => isDifference(verdict)) || this.#hasReachedAll();
      if (round === BUDGET.rounds && isSettled) return;
      await this.#try(this.#nextScenarios());
    }
  }

  async #try(candidates: Scenario[], recorded = new Set<Scenario>()): Promise<void> {
    const { replayer, worlds, leniency, program } = this.tools;
    const scenarios = candidates.filter(
      (scenario) => this.#tried.size < this.#tried.add(JSON.stringify(scenario)).size,
    );
    const traced = program.project.changed.map(({ base, head }) => (head ?? base)?.path ?? "");
    const all = await replayer.run(scenarios, [worlds.base, worlds.head], { times: this.#times, traced });
    for (const [index, scenario] of scenarios.entries()) {
      const [base, head] = all[index] ?? [];
      const verdict = judge(scenario, base, head, leniency);
      this.trials.push({ scenario, verdict, runs: { base, head }, isRecorded: recorded.has(scenario) });
    }
  }

  #hasReachedAll(): boolean {
    return SIDES.every((side) => {
      const hits = new Set(this.trials.flatMap(({ runs }) => [...(runs[side]?.hits ?? [])]));
      return this.#changed[side].every((ids) => ids.some((id) => hits.has(id)));
    });
  }

  #pathTaken({ runs }: Trial): string {
    return SIDES.map((side) => [...(runs[side]?.hits ?? [])].filter((id) => this.#affected[side].has(id)).sort())
      .join(" ")
      .trim();
  }

  #nextScenarios(): Scenario[] {
    const { dice, variations, program } = this.tools;
    const isOnAffected = (scenario: Scenario): boolean =>
      scenario.some((step) => program.affected.has(String(originOf(scenario, step).keys?.[0])));
    const parents = this.trials.filter((trial) => {
      const { scenario, runs, verdict } = trial;
      const isSound =
        verdict !== "unclear" ||
        !/"ending":"(skipped|absent|hangs|crashes)"/.test([...(runs.base?.texts ?? [])].join());
      const isCall = scenario[0]?.how === "call" || scenario[0]?.how === "new";
      return (
        isCall &&
        isSound &&
        runs.base?.texts.size &&
        (this.#pathTaken(trial) || isOnAffected(scenario) || program.project.data.length > 0)
      );
    });
    // A path that few scenarios take gets as many turns as one that most take, and one through the change gets more.
    const groups = [
      ...groupBy(parents, (trial) => [
        `${JSON.stringify(trial.scenario[0]?.target)} ${this.#pathTaken(trial)}`,
      ]).values(),
    ];
    const crossing = groups.filter(([first]) =>
      SIDES.some((side) => this.#changed[side].some((ids) => ids.some((id) => first?.runs[side]?.hits.has(id)))),
    );
    const rare = this.#byRarestPoint(crossing.length > 0 ? crossing : groups);
    const aimed = (crossing.length > 0 ? crossing : groups)
      .slice(0, MAX_AIMED_PATHS)
      .flatMap(([first]) =>
        first && !this.#aimed.has(first) && this.#aimed.add(first) ? variations.aim(first.scenario) : [],
      );
    const scenarios: Scenario[] = [];
    let calls = 0;
    const add = (scenario: Scenario = []): void => {
      calls += Math.max(1, Math.ceil(scenario.length / 2));
      if (scenario.length > 0) scenarios.push(scenario);
    };
    while (calls < BUDGET.callsPerRound / 3 && aimed.length > 0)
      add(aimed.splice(dice.between(0, aimed.length - 1), 1)[0]?.());
    while (calls < BUDGET.callsPerRound && groups.length > 0) {
      const group =
        dice.firstOf([() => dice.pick(groups), () => dice.pick(crossing), () => dice.pick(dice.pick(rare) ?? [])]) ??
        [];
      const parent = dice.oneIn(2) ? group[0] : dice.pick(group);
      add(parent && variations.vary(parent.scenario));
    }
    return scenarios;
  }

  /** For each of the points that the fewest paths lead through: those paths. */
  #byRarestPoint(groups: Trial[][]): Trial[][][] {
    const through = groupBy(groups, ([first]) =>
      SIDES.flatMap((side) =>
        [...(first?.runs[side]?.hits ?? [])].filter((id) => this.#affected[side].has(id)).map((id) => `${side} ${id}`),
      ),
    );
    return [...through]
      .sort(([a, one], [b, other]) => one.length - other.length || (a < b ? -1 : 1))
      .slice(0, 20)
      .map(([, paths]) => paths);
  }

  /** The differences worth a closer look: the tests' own, and the smallest of each sort. */
  suspects(): Trial[] {
    const differing = this.trials.filter(({ verdict }) => isDifference(verdict));
    const difference = (trial: Trial): Difference => trial.verdict as Difference;
    const sortOf = (trial: Trial): string =>
      JSON.stringify([
        trial.isRecorded,
        originOf(
          trial.scenario,
          difference(trial).scenario.at(-1) ?? { how: "call", target: { kind: "unknown" }, args: [] },
        ),
        signatureOf(difference(trial)),
      ]);
    differing.sort((a, b) => sizeOf(difference(a).scenario) - sizeOf(difference(b).scenario));
    const onChange = (trial: Trial): string =>
      SIDES.map((side) =>
        this.#changed[side].map((ids) => Number(ids.some((id) => trial.runs[side]?.hits.has(id)))).join(""),
      ).join();
    const turns = [...groupBy(differing, (trial) => [`${sortOf(trial)} ${onChange(trial)}`]).values()].flatMap(
      (group) => {
        const paths = [...groupBy(group, (trial) => [this.#pathTaken(trial)]).values()];
        return paths.flatMap((same, index) =>
          same.map((trial, place) => ({ trial, turn: index + place * paths.length })),
        );
      },
    );
    return turns
      .sort((a, b) => a.turn - b.turn)
      .slice(0, BUDGET.suspects)
      .map(({ trial }) => trial);
  }

  /** Runs scenarios again from a fresh start, several times. By scenario and world: base, head, and then `others`. */
  repeat(scenarios: Scenario[], others: World[] = []): Promise<Runs[][]> {
    const { replayer, worlds } = this.tools;
    const isRandom = this.trials.some(
      ({ verdict, runs }) => isDifference(verdict) && SIDES.some((side) => runs[side]?.outcome?.isRandom),
    );
    const times = isRandom ? TIMES.random : this.#times === 1 ? 1 : TIMES.usual;
    return replayer.run(scenarios, [worlds.base, worlds.head, ...others], {
      times,
      freshWorlds: SIDES.length,
      patienceMs: PATIENCE_TO_CONFIRM_MS,
    });
  }

  /** The smallest form of each difference. In `control`, if there is one, it must still be absent. */
  async shrink(differences: Difference[], control: World | undefined): Promise<Difference[]> {
    const { replayer, worlds, variations, dice, leniency } = this.tools;
    const others = control ? [control] : [];
    const shown = (
      scenario: Scenario,
      [base, head, third]: Runs[] = [],
      like: Difference | undefined,
    ): Difference | undefined => {
      const verdict = judge(scenario, base, head, leniency);
      const isOwn = !control || judge(scenario, base, third, leniency) === "same";
      return like &&
        isOwn &&
        isDifference(verdict) &&
        signatureOf(verdict) === signatureOf(like) &&
        !isLessSound(verdict, like)
        ? verdict
        : undefined;
    };
    const best = [...differences];
    // Each try of a call that hangs costs its whole patience.
    let open = best.flatMap(({ now }, index) => (now.ending === "hangs" ? [] : index));
    for (let round = 0; round < BUDGET.shrinkRounds && open.length > 0; round++) {
      const tries = open.flatMap((index) =>
        smallerThan(best[index]?.scenario ?? [], variations.signatures, dice).map((scenario) => ({ index, scenario })),
      );
      const runs = await replayer.run(
        tries.map(({ scenario }) => scenario),
        [worlds.base, worlds.head, ...others],
        { times: this.#times },
      );
      const improved = new Set<number>();
      for (const [at, { index, scenario }] of tries.entries()) {
        const smaller = shown(scenario, runs[at], differences[index]);
        if (!smaller || sizeOf(smaller.scenario) >= sizeOf(best[index]?.scenario ?? [])) continue;
        best[index] = smaller;
        improved.add(index);
      }
      open = [...improved];
    }
    if (best.every((difference, index) => difference === differences[index])) return differences;
    const again = await this.repeat(
      best.map(({ scenario }) => scenario),
      others,
    );
    return differences.map(
      (difference, index) => shown(best[index]?.scenario ?? [], again[index], difference) ?? difference,
    );
  }
}

/** A witness that has lost a field which the code needs is smaller, and shows only nonsense. */
function isLessSound(smaller: Difference, original: Difference): boolean {
  const nonsense = ({ old, now }: Difference): number =>
    JSON.stringify([old, now]).match(/NaN|undefined/g)?.length ?? 0;
  return nonsense(smaller) > nonsense(original);
}
