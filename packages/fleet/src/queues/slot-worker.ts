import { type Job, Worker, type WorkerOptions } from "bullmq";
import type { Redis } from "ioredis";
import type { Fleet } from "../fleet.ts";
import { BULLMQ_PREFIX } from "../ledger/layout.ts";
import { within } from "../service/index.ts";
import type { Slot, Slots } from "./slots.ts";

export const RETRY_MS = 1000;
const HAND_BACK_MS = 5000;

interface Options {
  queue: string;
  slots: Slots;
  isOpen(): boolean;
  /** There is no slot if another queue took it while the job was fetched. */
  process(job: Job, slot: Slot | undefined): Promise<void>;
}

/** A BullMQ worker that fetches as many jobs as there are slots for. */
export class SlotWorker {
  readonly bull: Worker;
  readonly #options: Options;
  readonly #link: Redis;
  readonly #active = new Map<Job, Promise<void>>();

  constructor({ connection, settings }: Fleet, options: Options, more: Partial<WorkerOptions> = {}) {
    this.#options = options;
    this.#link = connection.open();
    this.bull = new Worker(options.queue, (job) => this.#process(job), {
      connection: this.#link,
      prefix: BULLMQ_PREFIX,
      autorun: false,
      lockDuration: settings.lockMs,
      runRetryDelay: RETRY_MS,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
      skipVersionCheck: true,
      ...more,
    });
    options.slots.on("change", this.adjust);
  }

  /** Call it when `isOpen` changes. */
  readonly adjust = (): void => {
    const { queue, slots, isOpen } = this.#options;
    const wanted = isOpen() ? this.#active.size + slots.freeFor(queue) : 0;
    const grows = wanted > this.bull.concurrency;
    if (wanted > 0) this.bull.concurrency = wanted;
    // Only `resume` makes a worker that is full look at its concurrency again.
    if (wanted === 0 || grows) void this.bull.pause(true);
    if (wanted > 0 && (this.bull.isPaused() || !this.bull.isRunning())) void this.bull.resume();
  };

  settled(): Promise<unknown> {
    return Promise.allSettled(this.#active.values());
  }

  /** BullMQ's own close has no deadline. A job that this leaves behind comes back when its lock runs out. */
  async close(): Promise<void> {
    await within(HAND_BACK_MS, this.settled()).catch(() => undefined);
    this.#options.slots.off("change", this.adjust);
    await within(RETRY_MS, this.#link.ping()).catch(() => undefined);
    await within(RETRY_MS, this.bull.close(true)).catch(() => undefined);
    this.#link.disconnect();
  }

  async #process(job: Job): Promise<void> {
    const { queue, slots, process } = this.#options;
    // The job counts as active for exactly as long as it has its slot, so that the concurrency does not flicker.
    this.#active.set(job, Promise.resolve());
    const slot = slots.take(queue);
    const work = process(job, slot);
    this.#active.set(job, work);
    await work.finally(() => {
      this.#active.delete(job);
      slot?.release();
      this.adjust();
    });
  }
}
