import { DelayedError, type Job, WaitingError } from "bullmq";
import type { Counter } from "prom-client";
import type { Fleet } from "../fleet.ts";
import { Claim, type Entry, NOT_OURS } from "../ledger/claim.ts";
import { kindOf, type QueueName } from "../ledger/layout.ts";
import { jobDataSchema } from "../ledger/moves.ts";
import { type Part, repeat, within } from "../service/index.ts";
import { counter } from "../service/metrics.ts";
import { RETRY_MS, SlotWorker } from "./slot-worker.ts";
import type { Slot, Slots } from "./slots.ts";

export interface Delivery {
  entries: Entry[];
  claim: Claim;
  slot: Slot;
  /** Aborts when the tasks are no longer this process's to do: cancelled, given to another, or handed back. */
  signal: AbortSignal;
}

/** The reason of a delivery's signal when its task was withdrawn. */
export class Cancellation extends Error {
  override name = "Cancellation";
}

/** What becomes of a job that still has tasks. */
export type Unfinished =
  /** An attempt has failed, and BullMQ backs off. */
  | { fault: string }
  /** It comes again with no attempt used: at the head of its queue or, if it yields, behind its tenant's other jobs. */
  | { retryInMs: number; yields?: boolean };

type Ending = Unfinished | { place: number; base: number } | undefined;

export interface ConsumerOptions {
  queue: QueueName;
  /** Several consumers may share them. */
  slots: Slots;
  /** No work is taken while Redis or one of these dependencies is down. */
  needs: string[];
  handle(delivery: Delivery): Promise<Unfinished | undefined>;
}

interface Active {
  job: Job;
  controller: AbortController;
  /** The claim, and when Redis last confirmed it. Unset until its tasks are taken. */
  held?: { claim: Claim; confirmedAt: number };
}

const PATROL_MS = 1000;
const LONGEST_LEAVE_MS = 30_000;
/** A job that waits for one of its tenant's slots is promoted when there is one. */
const PARKED_MS = 3_600_000;

/** A BullMQ worker for one queue, which hands each job's tasks to `handle`. */
export class Consumer implements Part {
  readonly #fleet: Fleet;
  readonly #options: ConsumerOptions;
  readonly #worker: SlotWorker;
  readonly #active = new Set<Active>();
  readonly #patrols: Part[];
  readonly #left: Counter;
  #isUp = true;
  #stopping = false;

  constructor(fleet: Fleet, options: ConsumerOptions) {
    const { lockMs, backoffMs } = fleet.settings;
    const { queue, slots } = options;
    this.#fleet = fleet;
    this.#options = options;
    const help = "Times that a task was left for a newer release.";
    this.#left = counter(fleet.service.registry, "veto_newer_work_total", help, [{ queue: kindOf(queue) }]);
    this.#worker = new SlotWorker(
      fleet,
      { queue, slots, isOpen: () => this.#isOpen, process: this.#process },
      {
        lockRenewTime: lockMs / 4,
        // See recovery.ts.
        skipStalledCheck: true,
        settings: { backoffStrategy: (attemptsMade) => Math.round(backoffMs * 2 ** (attemptsMade - 1)) },
        drainDelay: 2,
      },
    );
    const note = (err: unknown): void => fleet.service.log.debug({ err, queue }, "the queue had an error");
    this.#worker.bull.on("error", (error) => {
      note(error);
      // BullMQ asks again at once when Redis refuses a write.
      void this.#followDependencies(PATROL_MS / 4);
    });
    this.#worker.bull.on("lockRenewalFailed", (ids) =>
      this.#abort("the lock was lost", ({ job }) => ids.includes(String(job.id))),
    );
    this.#patrols = [
      // A notice tells of a cancellation at once, so this need not ask more often than the lock is renewed.
      repeat(Math.min(2 * PATROL_MS, Math.max(PATROL_MS, lockMs / 4)), () => this.confirmClaims(), note),
      repeat(
        PATROL_MS,
        async () => this.#abort("Redis has not answered for longer than a lock lasts", this.#isOverdue),
        note,
      ),
      repeat(PATROL_MS / 4, () => this.#followDependencies(), note),
    ];
  }

  get slots(): number {
    return this.#isOpen ? this.#options.slots.size : 0;
  }

  get busySlots(): number {
    return this.#options.slots.busy;
  }

  /** Stops the work on tasks that are no longer ours. */
  async confirmClaims(): Promise<void> {
    for (const { held, controller } of [...this.#active]) {
      if (!held) continue;
      const standing = await within(PATROL_MS * 2, held.claim.standing());
      if (standing === "held") held.confirmedAt = performance.now();
      else controller.abort(new (standing === "cancelled" ? Cancellation : Error)(NOT_OURS));
    }
  }

  /** Lets the work in hand finish for as long as the settings allow, then hands back the rest. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.#worker.adjust();
    await within(this.#fleet.settings.drainMs, this.#worker.settled()).catch(() =>
      this.#abort("the service is stopping", () => true),
    );
    await Promise.all([this.#worker.close(), ...this.#patrols.map((patrol) => patrol.stop())]);
  }

  get #isOpen(): boolean {
    return this.#isUp && !this.#stopping;
  }

  readonly #isOverdue = ({ held }: Active): boolean =>
    held !== undefined && performance.now() - held.confirmedAt > this.#fleet.settings.lockMs + PATROL_MS;

  #abort(why: string, applies: (active: Active) => boolean): void {
    for (const active of this.#active) if (applies(active)) active.controller.abort(new Error(why));
  }

  async #followDependencies(maxAgeMs?: number): Promise<void> {
    const { monitor } = this.#fleet.service;
    const problems = await Promise.all([monitor.problems(["redis"], maxAgeMs), monitor.problems(this.#options.needs)]);
    this.#isUp = problems.every((found) => Object.keys(found).length === 0);
    this.#worker.adjust();
  }

  readonly #process = async (job: Job, slot: Slot | undefined): Promise<void> => {
    const active: Active = { job, controller: new AbortController() };
    this.#active.add(active);
    try {
      await end(job, slot ? await this.#serve(active, slot) : { retryInMs: 0 });
    } finally {
      this.#active.delete(active);
    }
  };

  async #serve(active: Active, slot: Slot): Promise<Ending> {
    const { queue, handle } = this.#options;
    const { signal } = active.controller;
    await this.#followDependencies();
    if (!this.#isOpen) return { retryInMs: 0 };
    // If a damaged job had tasks, the sweeper gives them a new one.
    if (!jobDataSchema.safeParse(active.job.data).success) return undefined;
    try {
      const claim = new Claim(this.#fleet, queue, active.job);
      const taking = await claim.take();
      if (taking === "parked") return { retryInMs: PARKED_MS };
      if ("place" in taking) return taking;
      active.held = { claim, confirmedAt: performance.now() };
      const entries = taking.entries.filter(({ newer }) => !newer);
      const unfinished = entries.length > 0 ? await handle({ entries, claim, slot, signal }) : undefined;
      return unfinished ?? this.#leaveNewer(active.job, taking.entries);
    } catch (err) {
      if (signal.reason instanceof Cancellation) return undefined;
      this.#fleet.service.log.warn({ err: signal.aborted ? signal.reason : err, queue }, "work was handed back");
      return { retryInMs: signal.aborted ? 0 : RETRY_MS };
    }
  }

  /** Each time, the job waits longer for a release that can read the rest of its tasks. */
  #leaveNewer({ attemptsStarted }: Job, entries: Entry[]): Unfinished | undefined {
    const left = entries.filter(({ newer }) => newer);
    if (!left[0]) return undefined;
    const queue = kindOf(this.#options.queue);
    const { id, tenant } = left[0].assignment;
    this.#left.inc({ queue }, left.length);
    const about = { id, tenant, queue, count: left.length, unknown: left[0].newer };
    this.#fleet.service.log.warn(about, "left for a newer release");
    // A job that yields starts twice in each round: once to get a place, and once in that place.
    return { retryInMs: Math.min(LONGEST_LEAVE_MS, RETRY_MS * 2 ** Math.floor(attemptsStarted / 2)), yields: true };
  }
}

/** Tells BullMQ what becomes of the job. Where that fails, the job comes back when its lock runs out. */
async function end(job: Job, ending: Ending): Promise<void> {
  if (!ending) return;
  const isEarly = "place" in ending;
  const base = isEarly ? ending.base : "yields" in ending && ending.yields ? null : job.data.base;
  const delayMs = "retryInMs" in ending ? ending.retryInMs : 0;
  try {
    if (base !== job.data.base) await job.updateData({ ...job.data, base });
    // A job with no priority goes before all others, and this one has had its turn in line.
    await job.changePriority({ priority: isEarly ? ending.place : 0 });
    if (!("fault" in ending))
      await (delayMs > 0 ? job.moveToDelayed(Date.now() + delayMs, job.token) : job.moveToWait(job.token));
  } catch {
    throw new WaitingError();
  }
  throw "fault" in ending ? new Error(ending.fault) : delayMs > 0 ? new DelayedError() : new WaitingError();
}
