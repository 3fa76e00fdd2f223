import { ForgeError } from "@veto/forge";
import type { Context } from "./context.ts";
import { LeaseLost } from "./lease.ts";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

/** Remembers the steps that failed, and has each tried again after a pause that doubles. */
export class Retries {
  readonly #context: Context;
  readonly #failed = new Map<string, { pauseMs: number; dueMs: number }>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Does the work if it is wanted or is owed from a failure, unless it is pausing. Only a lost lease is thrown. */
  async step(name: string, isWanted: boolean, work: (isRetry: boolean) => Promise<void>): Promise<void> {
    if (this.#context.stopping.aborted) return;
    const failure = this.#failed.get(name);
    if (failure ? Date.now() < failure.dueMs : !isWanted) return;
    try {
      await work(failure !== undefined);
      this.#failed.delete(name);
    } catch (err) {
      if (err instanceof LeaseLost) throw err;
      const { log, metrics, forge } = this.#context;
      const pauseMs = Math.min(failure ? 2 * failure.pauseMs : FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      this.#failed.set(name, { pauseMs, dueMs: Date.now() + pauseMs });
      if (err instanceof ForgeError) metrics.errors.inc({ kind: forge.kind });
      log.warn({ err, step: name }, "a step failed, and is tried again");
    }
  }
}
