import { randomBytes } from "node:crypto";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { z } from "zod";
import { BATCH, PREFIX, QUEUES, type QueueName } from "./layout.ts";
import { script } from "./lua.ts";

export const BULLMQ_PREFIX = `${PREFIX}bull`;

/** How many tickets each of QUEUES needs. */
export const ticketCountsSchema = z.array(z.int());

const MOST_AT_ONCE = 1000;

/** In: a queue. Out: how many tasks wait there, once those whose delay is over have joined them. */
const countWaiting = script(
  z.int(),
  `
enqueue_due(ARGV[1])
commit()
return tonumber(call("HGET", P .. "waiting", ARGV[1])) or 0`,
);

/**
 * A BullMQ job here is a ticket: the right to claim the next tasks of a queue. BullMQ wakes a worker, holds the lock
 * and redelivers; the ledger chooses the tasks at that moment, which is what makes fairness and batches possible.
 * A spare ticket claims nothing, and a missing one is replaced by `reconcile`.
 */
export class Tickets {
  readonly #redis: Redis;
  readonly #queues = new Map<QueueName, Queue>();

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  /** Never throws: the tasks are already stored, and `reconcile` makes up for a ticket that was not. */
  async issue(counts: number[]): Promise<void> {
    await Promise.allSettled(QUEUES.map((queue, index) => this.#add(queue, newIds(counts[index] ?? 0))));
  }

  /** Gives a ticket to each task that has none, as after a crash between storing a task and issuing its ticket. */
  async reconcile(name: QueueName): Promise<void> {
    const queue = this.#queue(name);
    const [waiting, tickets, held] = await Promise.all([
      countWaiting(this.#redis, [name]),
      queue.getWaitingCount(),
      this.#redis.zrangebylex(`${PREFIX}held:${name}`, "-", "+"),
    ]);
    const holding = [...new Set(held.map((member) => member.slice(0, member.indexOf("|"))))];
    const exists = await Promise.all(holding.map((ticket) => this.#redis.exists(queue.toKey(ticket))));
    const lacking = Math.min(MOST_AT_ONCE, Math.ceil(waiting / BATCH[name]) - tickets);
    await this.#add(name, [...holding.filter((_, index) => !exists[index]), ...newIds(lacking)]);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#queues.values()].map((queue) => queue.close()));
  }

  async #add(name: QueueName, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const jobs = ids.map((jobId) => ({ name, data: {}, opts: { jobId } }));
    await this.#queue(name).addBulk(jobs);
  }

  #queue(name: QueueName): Queue {
    let queue = this.#queues.get(name);
    if (!queue) {
      // Without these, a queue that is made during an outage stays broken after it.
      const atOnce = { skipWaitingForReady: true, skipVersionCheck: true, skipMetasUpdate: true };
      queue = new Queue(name, { connection: this.#redis, prefix: BULLMQ_PREFIX, ...atOnce }).on(
        "error",
        () => undefined,
      );
      this.#queues.set(name, queue);
    }
    return queue;
  }
}

function newIds(count: number): string[] {
  return Array.from({ length: Math.max(0, count) }, () => `t-${randomBytes(8).toString("hex")}`);
}
