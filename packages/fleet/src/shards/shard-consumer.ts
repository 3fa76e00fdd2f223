import { type Job, WaitingError } from "bullmq";
import type { Fleet } from "../fleet.ts";
import type { ShardQueueName } from "../ledger/layout.ts";
import { RETRY_MS, SlotWorker } from "../queues/slot-worker.ts";
import type { Slot, Slots } from "../queues/slots.ts";
import { type Part, repeat, within } from "../service/index.ts";
import { type ShardJob, SharedRun, shardJobSchema } from "./offers.ts";

const BEAT_MS = 500;

export interface ShardConsumerOptions {
  queue: ShardQueueName;
  slots: Slots;
  worker: string;
  /** Gives the blob of the run's result, or nothing to leave the run to its review. It may start the run once it could `take` it. */
  handle(job: ShardJob, take: () => Promise<boolean>, signal: AbortSignal): Promise<string | undefined>;
}

/** Lends a worker's free slots to the reviews of other workers. Nothing is retried here: a review runs what is left. */
export class ShardConsumer implements Part {
  readonly #worker: SlotWorker;
  readonly #stopping = new AbortController();

  constructor(
    private readonly fleet: Fleet,
    private readonly options: ShardConsumerOptions,
  ) {
    const isOpen = (): boolean => !this.#stopping.signal.aborted;
    this.#worker = new SlotWorker(fleet, { ...options, isOpen, process: this.#process });
    const { bull, adjust } = this.#worker;
    bull.on("error", (err) => {
      this.#note(err);
      if (bull.isPaused()) return;
      // BullMQ asks again at once when Redis refuses a write.
      void bull.pause(true);
      setTimeout(adjust, RETRY_MS).unref();
    });
    adjust();
  }

  async stop(): Promise<void> {
    this.#stopping.abort(new Error("the service is stopping"));
    this.#worker.adjust();
    await this.#worker.close();
  }

  readonly #note = (err: unknown): void => this.fleet.service.log.debug({ err }, "a shard was not run");

  readonly #process = async (job: Job, slot: Slot | undefined): Promise<void> => {
    if (slot) return this.#serve(job).catch(this.#note);
    await job.moveToWait(job.token).catch(this.#note);
    throw new WaitingError();
  };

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
