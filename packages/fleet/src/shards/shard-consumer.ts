import { type Job, WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Fleet } from "../fleet.ts";
import { BULLMQ_PREFIX, type ShardQueueName } from "../ledger/layout.ts";
import { fitConcurrency, type Slots } from "../queues/slots.ts";
import { type Part, repeat, within } from "../service/index.ts";
import { type ShardJob, SharedRun, shardJobSchema } from "./offers.ts";

const BEAT_MS = 500;
const RETRY_MS = 1000;
const HAND_BACK_MS = 5000;

export interface ShardConsumerOptions {
  queue: ShardQueueName;
  slots: Slots;
  worker: string;
  /** Gives the blob of the run's result, or nothing to leave the run to its review. It may start the run once it could `take` it. */
  handle(job: ShardJob, take: () => Promise<boolean>, signal: AbortSignal): Promise<string | undefined>;
}

/** Lends a worker's free slots to the reviews of other workers. Nothing is retried here: a review runs what is left. */
export class ShardConsumer implements Part {
  readonly #link: Redis;
  readonly #worker: Worker;
  readonly #active = new Map<Job, Promise<void>>();
  readonly #stopping = new AbortController();

  constructor(
    private readonly fleet: Fleet,
    private readonly options: ShardConsumerOptions,
  ) {
    this.#link = fleet.connection.open();
    this.#worker = new Worker(options.queue, (job) => this.#process(job), {
      connection: this.#link,
      prefix: BULLMQ_PREFIX,
      autorun: false,
      lockDuration: fleet.settings.lockMs,
      runRetryDelay: RETRY_MS,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
      skipVersionCheck: true,
    });
    this.#worker.on("error", (err) => {
      this.#note(err);
      if (this.#worker.isPaused()) return;
      // BullMQ asks again at once when Redis refuses a write.
      void this.#worker.pause(true);
      setTimeout(this.#adjust, RETRY_MS).unref();
    });
    options.slots.on("change", this.#adjust);
    this.#adjust();
  }

  async stop(): Promise<void> {
    this.#stopping.abort(new Error("the service is stopping"));
    this.#adjust();
    this.options.slots.off("change", this.#adjust);
    await within(HAND_BACK_MS, Promise.allSettled(this.#active.values())).catch(this.#note);
    await within(RETRY_MS, this.#link.ping()).catch(this.#note);
    await within(RETRY_MS, this.#worker.close(true)).catch(this.#note);
    this.#link.disconnect();
  }

  readonly #note = (err: unknown): void => this.fleet.service.log.debug({ err }, "a shard was not run");

  readonly #adjust = (): void => {
    const { slots, queue } = this.options;
    fitConcurrency(this.#worker, this.#stopping.signal.aborted ? 0 : this.#active.size + slots.freeFor(queue));
  };

  async #process(job: Job): Promise<void> {
    this.#active.set(job, Promise.resolve());
    const slot = this.options.slots.take(this.options.queue);
    const work = (slot ? this.#serve(job) : job.moveToWait(job.token)).then(() => undefined, this.#note);
    this.#active.set(job, work);
    await work;
    this.#active.delete(job);
    slot?.release();
    this.#adjust();
    if (!slot) throw new WaitingError();
  }

  async #serve(job: Job): Promise<void> {
    const { redis, settings, service } = this.fleet;
    const shared = new SharedRun(redis, String(job.id), settings.lockMs);
    const problems = await service.monitor.problems(["store", "disk"]);
    if (Object.keys(problems).length > 0 || !(await shared.isWanted())) return;
    const unwanted = new AbortController();
    let isTaken = false;
    const beat = async (): Promise<void> => {
      // The review waits no longer than this for a silent taker.
      const isWanted = await within(settings.lockMs, isTaken ? shared.beat() : shared.isWanted()).catch(() => false);
      if (!isWanted) unwanted.abort(new Error("its review has gone on"));
    };
    const take = async (): Promise<boolean> => {
      isTaken ||= await shared.take();
      return isTaken;
    };
    const beats = repeat(BEAT_MS, beat, this.#note);
    const signal = AbortSignal.any([unwanted.signal, this.#stopping.signal]);
    let blob: string | undefined;
    try {
      blob = await this.options.handle(shardJobSchema.parse(job.data), take, signal);
    } finally {
      await beats.stop();
      if (isTaken) await (blob === undefined ? shared.giveBack() : shared.finish(blob, this.options.worker));
    }
  }
}
