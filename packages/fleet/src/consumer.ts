import { randomUUID } from "node:crypto";
import { DelayedError, type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Counter } from "prom-client";
import type { Fleet } from "./fleet.ts";
import { Claim, type Entry, NOT_OURS } from "./ledger/claim.ts";
import type { QueueName } from "./ledger/layout.ts";
import { BULLMQ_PREFIX } from "./ledger/tickets.ts";
import { persist } from "./persist.ts";
import { type Part, repeat, within } from "./service/index.ts";
import { counter } from "./service/metrics.ts";

export interface Delivery {
  entries: Entry[];
  claim: Claim;
  /** Aborts when the tasks are no longer this process's to do: cancelled, given to another, or handed back. */
  signal: AbortSignal;
}

export interface ConsumerOptions {
  queue: QueueName;
  concurrency: number;
  /** No work is taken while one of these dependencies is down. */
  needs: string[];
  /** The tasks that it leaves unfinished are delivered again, after the delay that it returns. */
  handle(delivery: Delivery): Promise<{ retryInMs: number } | undefined>;
}

interface Active {
  ticket: string;
  claim: Claim;
  controller: AbortController;
  /** When Redis last confirmed that the tasks are ours. Unset until they are claimed. */
  confirmedAt?: number;
}

const PATROL_MS = 1000;
const RETRY_MS = 1000;
const HAND_BACK_MS = 5000;

/** Takes the tickets of one queue, and hands the tasks that each claims to `handle`. */
export class Consumer implements Part {
  readonly #fleet: Fleet;
  readonly #options: ConsumerOptions;
  readonly #link: Redis;
  readonly #worker: Worker;
  readonly #active = new Map<Active, Promise<unknown>>();
  readonly #patrols: Part[];
  readonly #closed = new AbortController();
  readonly #left: Counter;
  #stopping = false;

  constructor(fleet: Fleet, options: ConsumerOptions) {
    const { lockMs } = fleet.settings;
    this.#fleet = fleet;
    this.#options = options;
    const help = "Times that a task was left for a newer release.";
    this.#left = counter(fleet.service.registry, "veto_newer_work_total", help, [{ queue: options.queue }]);
    this.#link = fleet.connection.open();
    this.#worker = new Worker(options.queue, (job, token) => this.#process(job, token), {
      connection: this.#link,
      prefix: BULLMQ_PREFIX,
      concurrency: options.concurrency,
      lockDuration: lockMs,
      lockRenewTime: lockMs / 4,
      stalledInterval: Math.round(lockMs / 8),
      // The ledger counts the deaths of each task. A ticket itself never fails.
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      runRetryDelay: RETRY_MS,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
      skipVersionCheck: true,
    });
    const note = (err: unknown): void =>
      fleet.service.log.debug({ err, queue: options.queue }, "the queue had an error");
    this.#worker.on("error", note);
    this.#worker.on("lockRenewalFailed", (tickets) =>
      this.#abort("the lock was lost", ({ ticket }) => tickets.includes(ticket)),
    );
    this.#patrols = [
      repeat(PATROL_MS, () => this.confirmClaims(), note),
      repeat(
        PATROL_MS,
        async () => this.#abort("Redis has been silent for longer than a lock lasts", this.#isOverdue),
        note,
      ),
      repeat(PATROL_MS / 4, async () => void (await this.#followDependencies()), note),
    ];
  }

  get slots(): number {
    return this.#worker.isPaused() ? 0 : this.#options.concurrency;
  }

  get busySlots(): number {
    return this.#active.size;
  }

  /** Stops the work on tasks that are no longer ours. */
  async confirmClaims(): Promise<void> {
    for (const active of [...this.#active.keys()].filter(({ confirmedAt }) => confirmedAt !== undefined)) {
      if (await within(PATROL_MS * 2, active.claim.isHolding())) active.confirmedAt = performance.now();
      else active.controller.abort(new Error(NOT_OURS));
    }
  }

  /** Lets the work in hand finish for as long as the settings allow, then hands back the rest. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#worker.pause(true);
    const settled = (): Promise<unknown> => Promise.allSettled(this.#active.values());
    await within(this.#fleet.settings.drainMs, settled()).catch(() =>
      this.#abort("the service is stopping", () => true),
    );
    await within(HAND_BACK_MS, settled()).catch(() => undefined);
    this.#closed.abort();
    await Promise.all(this.#patrols.map((patrol) => patrol.stop()));
    // BullMQ's own close has no deadline. A ticket that it leaves behind comes back when its lock runs out.
    await within(RETRY_MS, this.#worker.close(true)).catch(() => undefined);
    this.#link.disconnect();
  }

  readonly #isOverdue = ({ confirmedAt = performance.now() }: Active): boolean =>
    performance.now() - confirmedAt > this.#fleet.settings.lockMs + PATROL_MS;

  #abort(why: string, applies: (active: Active) => boolean): void {
    for (const active of this.#active.keys()) if (applies(active)) active.controller.abort(new Error(why));
  }

  /** True if work may be taken. */
  async #followDependencies(): Promise<boolean> {
    const problems = await this.#fleet.service.monitor.problems(this.#options.needs);
    const open = Object.keys(problems).length === 0 && !this.#stopping;
    if (open && this.#worker.isPaused()) await this.#worker.resume();
    if (!open) await this.#worker.pause(true);
    return open;
  }

  async #process(job: Job, token: string | undefined): Promise<void> {
    const { redis, tickets } = this.#fleet;
    const ticket = String(job.id);
    const claim = new Claim(redis, tickets, { queue: this.#options.queue, ticket, holder: randomUUID() });
    const active: Active = { ticket, claim, controller: new AbortController() };
    const work = this.#serve(active).then(async (retryInMs) => {
      if (retryInMs === undefined) return;
      await job.moveToDelayed(Date.now() + retryInMs, token);
      throw new DelayedError();
    });
    this.#active.set(active, work);
    await work.finally(() => this.#active.delete(active));
  }

  /** Claims again when all that it got was for a newer release, so that such tasks use up no other's ticket. */
  async #takeReadable(claim: Claim): Promise<Entry[]> {
    const { queue } = this.#options;
    for (;;) {
      const entries = await claim.take();
      const newer = entries.filter((entry) => entry.newer);
      if (!newer[0]) return entries;
      await claim.leave(newer);
      this.#left.inc({ queue }, newer.length);
      const {
        assignment: { id, tenant },
        newer: unknown,
      } = newer[0];
      this.#fleet.service.log.warn({ id, tenant, queue, count: newer.length, unknown }, "left for a newer release");
      if (newer.length < entries.length || this.#stopping) return entries.filter((entry) => !entry.newer);
    }
  }

  /** Returns the delay after which the ticket should come again, if it should. */
  async #serve(active: Active): Promise<number | undefined> {
    if (!(await this.#followDependencies())) return 0;
    const { claim, controller } = active;
    let retryInMs = RETRY_MS;
    try {
      const entries = await this.#takeReadable(claim);
      if (entries.length === 0) return undefined;
      active.confirmedAt = performance.now();
      const unfinished = await this.#options.handle({ entries, claim, signal: controller.signal });
      if (!unfinished) return undefined;
      retryInMs = unfinished.retryInMs;
    } catch (err) {
      const { aborted, reason } = controller.signal;
      this.#fleet.service.log.warn({ err: aborted ? reason : err, queue: this.#options.queue }, "work was handed back");
      if (aborted) retryInMs = 0;
    }
    // A claim that timed out may have landed too. Until this gets through, its tasks look lost with their worker.
    await persist(this.#fleet, this.#closed.signal, () => claim.release(retryInMs)).catch(() => undefined);
    return retryInMs;
  }
}
