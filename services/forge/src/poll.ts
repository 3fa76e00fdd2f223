import { digestOf } from "@veto/core";
import type { Context } from "./context.ts";
import type { Tracked } from "./state.ts";

/** How many statuses one poll looks at, where the forge counts requests. */
const STATUSES_A_POLL = 20;
/** A repository that has used GitHub's own queue this lately is polled for merge groups. */
const GROUPS_LATELY_MS = 7 * 86_400_000;

/** What a poll found that needs a closer look. */
export interface Findings {
  /** By pull request, the stamp to keep once it has been read, if it has now looked the same twice. */
  unread: Map<number, string | undefined>;
  /** The pull requests whose status to compare. */
  doubted: number[];
  mergeGroups: boolean;
}

/**
 * Finds what webhooks have missed, or all that happens if there are none. GitHub counts requests, so where it sends
 * webhooks an idle repository costs one, the list of pull requests, and that is free while it is the same.
 */
export class Poller {
  readonly #context: Context;
  readonly #onRenamed: () => void;
  #stamps: Map<number, string> | undefined;
  #groupsSeenAtMs = -Infinity;
  #turn = 0;

  constructor(context: Context, onRenamed: () => void) {
    this.#context = context;
    this.#onRenamed = onRenamed;
  }

  get hasPolled(): boolean {
    return this.#stamps !== undefined;
  }

  async poll(): Promise<Findings> {
    const context = this.#context;
    const { repo, state, watch, forge } = context;
    const open = await repo.openPulls();
    const stamps = new Map(open.map((pull) => [pull.number, digestOf(pull)]));
    const queued = [...state.queues.values()].flatMap(({ entries }) => entries.map(({ number }) => number));
    const unread = new Map<number, string | undefined>();
    for (const number of new Set([...stamps.keys(), ...state.pulls.keys(), ...queued])) {
      const stamp = stamps.get(number);
      if (stamp !== undefined && stamp === state.pulls.get(number)?.stamp) continue;
      // Times are in whole seconds, so something may follow a read and leave the stamp as it is.
      unread.set(number, stamp === this.#stamps?.get(number) ? stamp : undefined);
    }
    const isThorough = forge.kind !== "github" || watch.polls === true || !this.#stamps;
    if (isThorough || unread.size > 0) await this.#describe();
    if (state.groups.size > 0) this.#groupsSeenAtMs = Date.now();
    this.#stamps = stamps;
    const mergeGroups = isThorough || Date.now() - this.#groupsSeenAtMs < GROUPS_LATELY_MS;
    return { unread, doubted: isThorough ? this.#chooseDoubted() : [], mergeGroups };
  }

  async #describe(): Promise<void> {
    const { name, defaultBranch } = await this.#context.repo.describe();
    this.#context.defaultBranch = defaultBranch;
    if (name !== this.#context.watch.repository) this.#onRenamed();
  }

  /** Those that would gain by a forged success come first, and the others take turns with what is left. */
  #chooseDoubted(): number[] {
    const { state, forge } = this.#context;
    const isGreen = ({ run }: Tracked): boolean => run?.result?.kind === "passed" && run.policyFrom === undefined;
    const shown = [...state.pulls.values()].filter(({ status }) => status !== undefined);
    const inTurn = (all: Tracked[], most: number): number[] =>
      Array.from({ length: Math.min(most, all.length) }, (_, at) => all[(this.#turn * most + at) % all.length]).flatMap(
        (tracked) => tracked?.pull.number ?? [],
      );
    this.#turn += 1;
    const others = shown.filter((tracked) => !isGreen(tracked));
    return [
      ...inTurn(others, forge.kind === "gitea" ? others.length : STATUSES_A_POLL),
      ...inTurn(shown.filter(isGreen), 1),
    ];
  }
}
