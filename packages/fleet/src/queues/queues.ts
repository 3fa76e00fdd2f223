import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import {
  BULLMQ_PREFIX,
  kindOf,
  PREFIX,
  QUEUES,
  type QueueName,
  type ShardQueueName,
  shardQueueFor,
} from "../ledger/layout.ts";
import { jobDataSchema, type NewJob, type Orders } from "../ledger/moves.ts";
import { within } from "../service/index.ts";
import { MOST_ATTEMPTS } from "../settings.ts";
import type { ShardJob } from "../shards/offers.ts";

const OFFER_MS = 2000;
const EVENTS_KEPT_WHEN_FULL = 100;

/** The fleet's BullMQ queues, for all but consuming them. */
export class Queues {
  readonly #redis: Redis;
  readonly #queues = new Map<QueueName | ShardQueueName, Queue>();

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  /** Never throws: the ledger has the orders' effect already, and the sweeper makes up for what fails here. */
  async carryOut({ add, remove, promote }: Orders): Promise<void> {
    const addTo = (name: QueueName): Promise<void> =>
      this.#add(
        name,
        add.filter(({ queue }) => queue === name),
      );
    await Promise.allSettled([...new Set(add.map(({ queue }) => queue))].map(addTo));
    await Promise.allSettled([
      ...remove.map(([queue, id]) => this.#queue(queue).remove(id)),
      ...promote.map(async ([queue, id]) => (await this.#queue(queue).getJob(id))?.promote()),
    ]);
  }

  /** The newest goes first, since an older offer that nobody took has most likely been withdrawn. */
  async offer(name: ShardQueueName, id: string, data: ShardJob): Promise<void> {
    await within(OFFER_MS, this.#queue(name).add("shard", data, { jobId: id, lifo: true }));
  }

  /** How many tasks the active jobs of a queue carry. */
  async activeTasks(name: QueueName): Promise<number> {
    if (kindOf(name) === "run") return this.#queue(name).getActiveCount();
    const jobs = await this.#queue(name).getActive();
    return jobs.reduce((sum, job) => sum + (jobDataSchema.safeParse(job?.data).data?.ids.length ?? 0), 0);
  }

  /** Shortens BullMQ's streams of events, which only an operator's tools read. */
  async forgetEvents(): Promise<void> {
    for (const name of QUEUES) await this.#queue(name).trimEvents(EVENTS_KEPT_WHEN_FULL);
  }

  async retire(reviews: QueueName): Promise<void> {
    for (const name of [reviews, shardQueueFor(reviews)]) {
      const queue = this.#queue(name);
      this.#queues.delete(name);
      await queue.obliterate({ force: true }).finally(() => queue.close());
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#queues.values()].map((queue) => queue.close()));
  }

  async #add(name: QueueName, jobs: NewJob[]): Promise<void> {
    // The worker says which attempt is the last, and how long to back off: both are its settings.
    const retrying = { attempts: MOST_ATTEMPTS, backoff: { type: "worker" } };
    await this.#queue(name).addBulk(
      jobs.map(({ id, data, priority, delay }) => ({
        name: kindOf(name),
        data,
        opts: { jobId: id, priority, delay, ...retrying },
      })),
    );
    // Not waited for: a job that stays in the outbox is only offered to BullMQ once more.
    this.#redis.hdel(`${PREFIX}outbox`, ...jobs.map(({ id }) => `${name}:${id}`)).catch(() => undefined);
  }

  #queue(name: QueueName | ShardQueueName): Queue {
    let queue = this.#queues.get(name);
    if (!queue) {
      // Without these, a queue that is made during an outage stays broken after it.
      const atOnce = { skipWaitingForReady: true, skipVersionCheck: true, skipMetasUpdate: true };
      queue = new Queue(name, { connection: this.#redis, prefix: BULLMQ_PREFIX, ...atOnce });
      this.#queues.set(
        name,
        queue.on("error", () => undefined),
      );
    }
    return queue;
  }
}
