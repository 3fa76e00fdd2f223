import { groupBy } from "@veto/syntax";
import { isDifference, judge } from "../difference.ts";
import type { Scenario } from "../guest/protocol.ts";
import { pathOf, SIDES } from "../project.ts";
import { originOf } from "../values/value.ts";
import { Paths } from "./paths.ts";
import type { Attempt, Tools, Trial } from "./trial.ts";

/** The budget counts calls and not seconds, so that a busy machine finds the same witness as an idle one. */
const BUDGET = { rounds: 3, callsPerRound: 1500, aimedPerRound: 500 };
/** Looking at a large result takes longer than the call, so each so many characters of it count as one more. */
const CHARS_PER_CALL = 2000;
const MAX = { aimedPaths: 30, rarePoints: 20 };
/** So many agreeing calls show that a guess at a type is one that the code can take. */
const ENOUGH_FOR_A_GUESS = 10;
const LEADS_NOWHERE = /"ending":"(skipped|absent|hangs|crashes)"/;

/** Looks for scenarios on which the two sides differ. Each round varies those that came closest to the change. */
export class Search {
  readonly trials: Trial[] = [];
  readonly paths: Paths;
  /** Whether each side gave the same results twice for the first scenarios. */
  isSteady = false;
  readonly #aimed = new Set<Trial>();
  readonly #tried = new Set<string>();

  constructor(private readonly tools: Tools) {
    this.paths = new Paths(tools.program);
  }

  get times(): number {
    return this.isSteady ? 1 : 2;
  }

  async run(seeds: Attempt[]): Promise<void> {
    await this.#try(seeds);
    this.isSteady = this.trials.every(({ runs }) => SIDES.every((side) => runs[side]?.isSteady ?? true));
    for (let round = 1; round <= BUDGET.rounds; round++) {
      // The last round is for a change that has shown neither a difference nor all of its lines.
      if (round === BUDGET.rounds && (this.differing().length > 0 || this.paths.isAllHitBy(this.trials))) break;
      await this.#try(this.#nextAttempts());
    }
    this.#dropWrongGuesses();
  }

  differing(): Trial[] {
    return this.trials.filter(({ verdict }) => isDifference(verdict));
  }

  async #try(candidates: Attempt[]): Promise<void> {
    const { replayer, sides, leniency, program } = this.tools;
    const isNew = ({ scenario }: Attempt): boolean => this.#tried.size < this.#tried.add(JSON.stringify(scenario)).size;
    const attempts = candidates.filter(isNew);
    const scenarios = attempts.map(({ scenario }) => scenario);
    const traced = program.project.changed.map(pathOf);
    const all = await replayer.run(scenarios, [sides.base, sides.head], { times: this.times, traced });
    for (const [index, attempt] of attempts.entries()) {
      const [base, head] = all[index] ?? [];
      this.trials.push({ ...attempt, verdict: judge(attempt.scenario, base, head, leniency), runs: { base, head } });
    }
  }

  #isWorthVarying(trial: Trial): boolean {
    const { affected, project } = this.tools.program;
    const { scenario, runs, verdict } = trial;
    const [old] = runs.base?.texts ?? [];
    if (old === undefined || !/^(call|new)$/.test(scenario[0]?.how ?? "")) return false;
    if (verdict === "unclear" && LEADS_NOWHERE.test(old)) return false;
    const isOnAffected = scenario.some((step) => affected.has(String(originOf(scenario, step).keys?.[0])));
    return isOnAffected || project.data.length > 0 || this.paths.takenBy(trial).length > 0;
  }

  /** A path that few scenarios take gets as many turns as one that most take, and one through the change gets more. */
  #nextAttempts(): Attempt[] {
    const { dice, variations } = this.tools;
    const parents = this.trials.filter((trial) => this.#isWorthVarying(trial));
    const pathTaken = (trial: Trial): string =>
      JSON.stringify([trial.scenario[0]?.target, trial.blind, this.paths.takenBy(trial)]);
    const all = [...groupBy(parents, (trial) => [pathTaken(trial)]).values()];
    const crossing = all.filter(([first]) => first && this.paths.changesHitBy(first).length > 0);
    const nearest = crossing.length > 0 ? crossing : all;
    const rare = this.#byRarestPoint(nearest);

    const attempts: Attempt[] = [];
    let calls = 0;
    const add = (parent: Trial | undefined, scenario: Scenario | undefined): void => {
      const [outcome = ""] = parent?.runs.base?.texts ?? [];
      calls += Math.ceil((scenario?.length || 1) / 2) + Math.floor(outcome.length / CHARS_PER_CALL);
      if (scenario?.length) attempts.push({ scenario, blind: parent?.blind });
    };
    const aimed = this.#aimAt(nearest);
    while (calls < BUDGET.aimedPerRound && aimed.length > 0) {
      const [chosen] = aimed.splice(dice.between(0, aimed.length - 1), 1);
      add(chosen?.parent, chosen?.make());
    }
    while (calls < BUDGET.callsPerRound && all.length > 0) {
      const path = dice.pick(dice.pick([all, nearest, dice.pick(rare) ?? nearest]) ?? []) ?? [];
      const parent = dice.oneIn(2) ? path[0] : dice.pick(path);
      add(parent, parent && variations.vary(parent.scenario, parent.blind));
    }
    return attempts;
  }

  #aimAt(paths: Trial[][]): { parent: Trial; make(): Scenario }[] {
    const parents = paths
      .flatMap(([first]) => (first && !this.#aimed.has(first) ? first : []))
      .slice(0, MAX.aimedPaths);
    for (const parent of parents) this.#aimed.add(parent);
    return parents.flatMap((parent) => this.tools.variations.aim(parent.scenario).map((make) => ({ parent, make })));
  }

  /** For each of the points that the fewest paths lead through: those paths. */
  #byRarestPoint(paths: Trial[][]): Trial[][][] {
    const through = [...groupBy(paths, ([first]) => (first ? this.paths.takenBy(first) : []))];
    through.sort(([a, one], [b, other]) => one.length - other.length || (a < b ? -1 : 1));
    return through.slice(0, MAX.rarePoints).map(([, some]) => some);
  }

  /** Where the sides agree on texts and differ on numbers, or the reverse, the function most likely never gets the latter. */
  #dropWrongGuesses(): void {
    const guessed = this.trials.filter(({ blind }) => blind);
    for (const trials of groupBy(guessed, ({ scenario }) => [JSON.stringify(scenario[0]?.target)]).values()) {
      const agrees = (some: Trial[]): boolean =>
        !some.some(({ verdict }) => isDifference(verdict)) &&
        some.filter(({ verdict }) => verdict === "same").length >= ENOUGH_FOR_A_GUESS;
      const hasFit = [...groupBy(trials, ({ blind = "" }) => [blind]).values()].some(agrees);
      for (const trial of trials) {
        // A crash is how the new code meets a value of the wrong type, too.
        if (isDifference(trial.verdict) && (hasFit || trial.verdict.now.ending === "crashes"))
          trial.verdict = "unclear";
      }
    }
  }
}
