import type { Context } from "./context.ts";
import { Dispatcher } from "./dispatch.ts";
import { answerMergeGroups, readMergeGroups } from "./merge-groups.ts";
import { inputsOf, publish, worstRunsOf } from "./pulls/publish.ts";
import { readPull } from "./pulls/read.ts";
import { keepReviewed } from "./pulls/review.ts";
import { advanceQueue } from "./queue/advance.ts";
import { landFirst } from "./queue/landing.ts";
import { Retries } from "./retries.ts";

/** What may have changed since the last pass. */
export interface Changes {
  /** Compare everything with the forge and the store. */
  poll: boolean;
  branches: boolean;
  pulls: Set<number>;
  finished: Set<string>;
}

export function noChanges(): Changes {
  return { poll: false, branches: false, pulls: new Set(), finished: new Set() };
}

/** Brings one repository up to date, a pass at a time. Every step can be repeated, and one that fails holds up no other. */
export class Reconciler {
  readonly #context: Context;
  readonly #dispatcher: Dispatcher;
  readonly #retries: Retries;
  readonly #unread = new Set<number>();
  readonly #published = new Map<number, string>();
  /** How each open pull request stood in the last two polls. */
  #stamps = [new Map<number, string>(), new Map<number, string>()];

  constructor(context: Context) {
    this.#context = context;
    this.#dispatcher = new Dispatcher(context);
    this.#retries = new Retries(context);
  }

  /** Returns whether the next pass should follow at once. */
  async run({ poll, branches, pulls, finished }: Changes): Promise<boolean> {
    const context = this.#context;
    const { state } = context;
    const step = this.#retries.step.bind(this.#retries);
    const moved = poll || branches;
    if (moved || pulls.size > 0) context.branches.clear();
    for (const number of pulls) this.#unread.add(number);
    await step("poll", poll, () => this.#poll());
    await step("results", true, (isRetry) => this.#dispatcher.collect(context, poll || isRetry ? undefined : finished));
    for (const number of this.#unread) {
      await step(`read ${number}`, true, async () => {
        await readPull(context, number);
        this.#unread.delete(number);
      });
    }
    for (const [number, tracked] of state.pulls) {
      await step(`review ${number}`, true, () => keepReviewed(context, tracked, { poll, moved }));
    }
    await step("merge groups", moved, () => readMergeGroups(context));
    for (const [branch, queue] of state.queues)
      await step(`queue ${branch}`, true, () => advanceQueue(context, branch, queue));
    await step("dispatch", true, () => this.#dispatcher.dispatch(context));
    await this.#publish();
    await step("answer merge groups", true, () => answerMergeGroups(context));
    let isBusy = false;
    for (const [branch, queue] of state.queues) {
      await step(`land ${branch}`, true, async () => {
        isBusy = (await landFirst(context, branch, queue)) || isBusy;
      });
    }
    await context.save();
    return isBusy;
  }

  /** Times are in whole seconds, so a pull request is read until it has looked the same twice. */
  async #poll(): Promise<void> {
    const context = this.#context;
    const { defaultBranch, method } = await context.repo.describe();
    Object.assign(context.info, { defaultBranch, method });
    const open = await context.repo.openPulls();
    const stamps = new Map(open.map((pull) => [pull.number, JSON.stringify(pull)]));
    for (const number of new Set([...stamps.keys(), ...context.state.pulls.keys()])) {
      const stamp = stamps.get(number);
      if (!stamp || this.#stamps.some((earlier) => earlier.get(number) !== stamp)) this.#unread.add(number);
    }
    this.#stamps = [stamps, ...this.#stamps.slice(0, 1)];
    this.#dispatcher.resubmitAll();
  }

  async #publish(): Promise<void> {
    const context = this.#context;
    const { pulls } = context.state;
    const worstByHead = worstRunsOf(context);
    for (const [number, tracked] of pulls) {
      const inputs = (): string => inputsOf(context, tracked, worstByHead.get(tracked.pull.head));
      // A comment whose answer was lost may exist, and only reading can tell.
      const isDue = !this.#unread.has(number) && this.#published.get(number) !== inputs();
      await this.#retries.step(`publish ${number}`, isDue, async (isRetry) => {
        if (isRetry) await readPull(context, number);
        await publish(context, tracked);
        this.#published.set(number, inputs());
      });
      if (tracked.pull.state === "open" || this.#published.get(number) !== inputs()) continue;
      pulls.delete(number);
      this.#published.delete(number);
    }
  }
}
