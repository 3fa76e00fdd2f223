import type { Changes } from "./changes.ts";
import type { Context } from "./context.ts";
import { Dispatcher } from "./dispatch.ts";
import { answerMergeGroups, readMergeGroups } from "./merge-groups.ts";
import type { Poller } from "./poll.ts";
import { digestInputs, publish } from "./pulls/publish.ts";
import { readPull } from "./pulls/read.ts";
import { followSignoffs, keepReviewed, requestReview } from "./pulls/review.ts";
import { worstByHead, writeStatus } from "./pulls/status.ts";
import { advanceQueue } from "./queue/advance.ts";
import { landFirst } from "./queue/landing.ts";
import { updatePlace } from "./queue/places.ts";
import { nextMove } from "./queue/queue.ts";
import { Retries } from "./retries.ts";
import { findEntry } from "./state.ts";

/** Brings one repository up to date, a pass at a time. Every step can be repeated, and one that fails holds up no other. */
export class Reconciler {
  readonly #context: Context;
  readonly #poller: Poller;
  readonly #dispatcher: Dispatcher;
  readonly #retries: Retries;
  /** With the stamp that each is to keep once it has been read. */
  readonly #unread = new Map<number, string | undefined>();
  /** Those whose status may have been set by someone else. */
  readonly #doubted = new Set<number>();
  #keptOpen: string | undefined;

  constructor(context: Context, poller: Poller) {
    this.#context = context;
    this.#poller = poller;
    this.#dispatcher = new Dispatcher(context);
    this.#retries = new Retries(context);
  }

  /** Returns whether the next pass should follow at once. */
  async run(changes: Changes): Promise<boolean> {
    const context = this.#context;
    const { state } = context;
    const step = this.#retries.step.bind(this.#retries);
    const { poll, finished } = changes;
    const moved = poll || changes.branches;
    this.#takeHints(changes);
    await step("poll", poll, () => this.#poll(changes));
    await step("freezes", moved, context.readFreezes);
    await step("results", true, (isRetry) => this.#dispatcher.collect(context, poll || isRetry ? undefined : finished));
    await this.#readPulls();
    for (const [number, tracked] of state.pulls) {
      const request = changes.requests.get(number);
      if (request && request.id !== tracked.run?.id) requestReview(context, tracked, request);
      await step(`sign-offs ${number}`, poll || changes.pulls.has(number), () => followSignoffs(context, tracked));
      await step(`review ${number}`, true, () => keepReviewed(context, tracked, { moved }));
    }
    await step("merge groups", changes.mergeGroups, () => readMergeGroups(context));
    for (const [branch, queue] of state.queues) {
      for (const entry of [...queue.entries]) {
        if (!entry.hasPlace) this.#retries.hasten(`land ${entry.number}`);
        await step(`place ${entry.number}`, true, () => updatePlace(context, branch, queue, entry));
      }
      await step(`queue ${branch}`, true, () => advanceQueue(context, branch, queue));
    }
    await step("dispatch", true, () => this.#dispatcher.dispatch(context));
    await this.#publish();
    await step("inbox", true, () => this.#keepOpen());
    await step("answer merge groups", true, () => answerMergeGroups(context));
    let isBusy = false;
    for (const [branch, queue] of state.queues) {
      await step(`land ${nextMove(queue)?.entry.number}`, true, async () => {
        isBusy = (await landFirst(context, branch, queue)) || isBusy;
      });
    }
    await context.save();
    return isBusy;
  }

  #takeHints({ poll, branches, pulls, heads }: Changes): void {
    const { state } = this.#context;
    if (poll || branches || pulls.size > 0) this.#context.branches.clear();
    const withNewStatus = [...state.pulls.values()]
      .filter(({ pull }) => heads.has(pull.head))
      .map(({ pull }) => pull.number);
    for (const number of withNewStatus) this.#doubted.add(number);
    for (const number of pulls) this.#unread.set(number, undefined);
    for (const number of [...pulls, ...withNewStatus]) {
      for (const name of ["read", "publish", "verify", "place"]) this.#retries.hasten(`${name} ${number}`);
      const obstacle = findEntry(state, number)?.entry.obstacle;
      if (obstacle) obstacle.askAtMs = 0;
    }
  }

  async #poll(changes: Changes): Promise<void> {
    const { unread, doubted, mergeGroups } = await this.#poller.poll();
    for (const [number, stamp] of unread) this.#unread.set(number, stamp);
    for (const number of doubted) this.#doubted.add(number);
    changes.mergeGroups ||= mergeGroups;
    this.#dispatcher.resubmitAll();
  }

  async #readPulls(): Promise<void> {
    for (const [number, stamp] of this.#unread) {
      await this.#retries.step(`read ${number}`, true, async () => {
        await readPull(this.#context, number);
        this.#unread.delete(number);
        const tracked = this.#context.state.pulls.get(number);
        if (tracked && stamp) tracked.stamp = stamp;
      });
    }
  }

  async #publish(): Promise<void> {
    const context = this.#context;
    const { pulls } = context.state;
    const standings = worstByHead(context);
    for (const [number, tracked] of pulls) {
      const inputs = (): string => digestInputs(context, tracked, standings.get(tracked.pull.head));
      const isDue = !this.#unread.has(number) && tracked.published !== inputs();
      await this.#retries.step(`publish ${number}`, isDue, async () => {
        // A comment whose answer was lost may exist, and only reading can tell.
        if (tracked.sending !== undefined) await readPull(context, number);
        await publish(context, tracked);
        tracked.published = inputs();
      });
      // After the comment, so that nobody who sees a new status reads an old comment.
      await this.#retries.step(`verify ${number}`, this.#doubted.delete(number), () =>
        writeStatus(context, tracked, { verify: true }),
      );
      if (tracked.pull.state !== "open" && tracked.published === inputs()) pulls.delete(number);
    }
  }

  /** Until every open pull request has been read, one that is missing may not be closed. */
  async #keepOpen(): Promise<void> {
    const { state, reviews } = this.#context;
    const numbers = [...new Set([...state.pulls.keys(), ...this.#unread.keys()])];
    if (!this.#poller.hasPolled || String(numbers) === this.#keptOpen) return;
    await reviews.keepOpen(numbers);
    this.#keptOpen = String(numbers);
  }
}
