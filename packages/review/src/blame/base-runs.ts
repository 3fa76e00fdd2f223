import { aborted } from "node:util";
import { isGreen, type Run } from "@veto/workspace";
import { LRUCache } from "lru-cache";

const MAX_BYTES = 64 * 1024 * 1024;
const BYTES_PER_ENTRY = 16 * 1024;
const BYTES_PER_TEST = 200;

/** The green runs of bases on this worker, and of trees that may become one, for ten minutes. */
export class BaseRuns {
  readonly #kept = new LRUCache<string, Run>({
    ttl: 10 * 60_000,
    ttlResolution: 0,
    perf: Date,
    maxSize: MAX_BYTES,
    sizeCalculation: bytesOf,
  });
  readonly #running = new Map<string, Promise<Run>>();

  /** Concurrent reviews wait for one run. With `fresh`, only a run that has yet to end will do. */
  async get(
    key: string,
    { fresh, signal }: { fresh: boolean; signal: AbortSignal | undefined },
    make: () => Promise<Run>,
  ): Promise<Run> {
    const kept = fresh ? undefined : this.#kept.get(key);
    if (kept) return { ...kept, cached: true };
    // The review that runs the base may be aborted or meet a fault. The next in line then takes over.
    for (let running = this.#running.get(key); running; running = this.#running.get(key)) {
      const run = await Promise.race([running.catch(() => {}), ...(signal ? [aborted(signal, running)] : [])]);
      signal?.throwIfAborted();
      if (run && !(fresh && run.cached)) return run;
    }
    const running = make().finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    const run = await running;
    // A failure on the base excuses a change, and may be over by the next review. So each review has to see it afresh.
    this.#kept.set(key, isGreen(run) ? run : undefined);
    return run;
  }

  peek(key: string): Run | undefined {
    return this.#kept.peek(key);
  }

  /** Never replaces a result, so that no change can alter what is known of a base. */
  offer(key: string, run: Run): void {
    if (!this.#kept.has(key) && !this.#running.has(key)) this.#kept.set(key, run);
  }
}

/** The latest run is kept however large it is. */
function bytesOf({ log, report }: Run): number {
  let bytes = BYTES_PER_ENTRY + log.length;
  for (const [identity, { message = "" }] of report?.value ?? []) {
    bytes += BYTES_PER_TEST + 2 * identity.length + message.length;
  }
  return Math.min(bytes, MAX_BYTES);
}
