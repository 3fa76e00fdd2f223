import { groupBy } from "@veto/syntax";
import { type Difference, isDifference, judge } from "../difference.ts";
import type { World } from "../guest/protocol.ts";
import { type Edit, undone } from "../program/edits.ts";
import { pathOf, type Suspect, type Tests } from "../project.ts";
import type { Search } from "../search/search.ts";
import type { Tools, Trial } from "../search/trial.ts";
import type { Confirmed, Witnesses } from "../search/witnesses.ts";

/** Past so many edits, each file is one suspect, and then the whole change. */
const MAX_SUSPECTS = 24;

export interface Blamed {
  difference: Difference;
  isRecorded: boolean;
  /** Those without which it is not the same. */
  edits: Edit[];
  /** A new test notices when one of them is undone. */
  isPinned: boolean;
}

/** Traces differences to the edits that cause them, and asks the tests which of those they pin. */
export class Blame {
  readonly #suspects: Suspect[];
  /** For a difference that no single suspect accounts for. */
  readonly #whole: Suspect;
  readonly #editsOf = new Map<Suspect, Edit[]>();
  readonly #isPinned = new Map<Suspect, boolean>();

  constructor(
    private readonly tools: Tools,
    private readonly search: Search,
    private readonly witnesses: Witnesses,
    private readonly tests: Tests,
  ) {
    const { edits } = tools.program;
    const byFile = [...groupBy(edits, ({ file }) => [pathOf(file)]).values()];
    const groups = [edits.map((edit) => [edit]), byFile].find(({ length }) => length <= MAX_SUSPECTS) ?? [];
    this.#suspects = groups.length > 1 ? groups.map((some) => this.#suspect(some)) : [];
    this.#whole = this.#suspect(edits);
  }

  #suspect(edits: Edit[]): Suspect {
    const suspect = { texts: undone(this.tools.program.supportOf(edits)), isCalled: false };
    this.#editsOf.set(suspect, edits);
    return suspect;
  }

  async run(): Promise<Blamed[]> {
    const differing = this.search.differing();
    if (differing.length === 0) return [];
    const worlds: World[] = [];
    for (const { texts } of this.#suspects) worlds.push(await this.tools.worlds.make("head", texts));
    const first = await this.#blame(differing, worlds);
    const pinned = this.#suspects.filter((suspect) => this.#isPinned.get(suspect));
    if (pinned.length === 0 || this.#suspects.every((suspect) => this.#isPinned.has(suspect))) return first;
    // The differences that a fix means to make may have crowded another out of the sample.
    return [...first, ...(await this.#blame(await this.#stillDiffering(differing, pinned), worlds))];
  }

  /** The head with these edits undone. */
  without(edits: Edit[]): Promise<World> {
    return this.tools.worlds.make("head", undone(this.tools.program.supportOf(edits)));
  }

  async #stillDiffering(trials: Trial[], pinned: Suspect[]): Promise<Trial[]> {
    const { replayer, leniency } = this.tools;
    const world = await this.without(pinned.flatMap((suspect) => this.#editsOf.get(suspect) ?? []));
    const runs = await replayer.run(
      trials.map(({ scenario }) => scenario),
      [world],
      { times: this.search.times },
    );
    return trials.filter(({ scenario, runs: { base } }, index) =>
      isDifference(judge(scenario, base, runs[index]?.[0], leniency)),
    );
  }

  async #blame(trials: Trial[], worlds: World[]): Promise<Blamed[]> {
    const traced = (await this.witnesses.confirm(trials, worlds)).map((it) => ({ ...it, causes: this.#causesOf(it) }));
    const open = [...new Set(traced.flatMap(({ causes }) => causes))].filter((suspect) => !this.#isPinned.has(suspect));
    const pinned = open.length > 0 ? await this.tests.pinned(open) : new Set();
    for (const suspect of open) this.#isPinned.set(suspect, pinned.has(suspect));
    return traced.map(({ difference, isRecorded, causes }) => ({
      difference,
      isRecorded,
      edits: causes.flatMap((suspect) => this.#editsOf.get(suspect) ?? []),
      isPinned: causes.some((suspect) => this.#isPinned.get(suspect)),
    }));
  }

  #causesOf({ difference: { scenario }, isRecorded, runs: [base, head, ...undoings] }: Confirmed): Suspect[] {
    const { leniency } = this.tools;
    const restoring = this.#suspects.filter((_, at) => judge(scenario, base, undoings[at], leniency) === "same");
    const altering = this.#suspects.filter((_, at) =>
      [judge(scenario, head, undoings[at], leniency), judge(scenario, undoings[at], head, leniency)].some(isDifference),
    );
    const causes = [restoring, altering].find(({ length }) => length > 0) ?? [this.#whole];
    for (const suspect of isRecorded ? [...causes, ...altering] : []) suspect.isCalled = true;
    return causes;
  }
}
