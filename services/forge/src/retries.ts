import { ForgeError } from "@veto/forge";
import type { Context } from "./context.ts";
import { LeaseLost } from "./lease.ts";

const FIRST_PAUSE_MS = 500;
/** A refusal seldom ends by itself, and each attempt counts against the forge's rate limit. */
const LONGEST_PAUSE_MS = { outage: 30_000, refusal: 3_600_000 };
const REFUSALS = [400, 401, 403, 410, 422, 423];

/** The pause after one more failure. */
export function nextPauseMs(lastMs: number | undefined, error: unknown): number {
  const isRefusal = error instanceof ForgeError && REFUSALS.includes(error.status ?? 0);
  return Math.min(lastMs ? 2 * lastMs : FIRST_PAUSE_MS, LONGEST_PAUSE_MS[isRefusal ? "refusal" : "outage"]);
}

/** Remembers the steps that failed, and has each tried again after a pause that doubles. */
export class Retries {
  readonly #context: Context;
  readonly #failed = new Map<string, { pauseMs: number; dueMs: number }>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** For when there is news: a step that is pausing is tried at once. */
  hasten(name: string): void {
    const failure = this.#failed.get(name);
    if (failure) failure.dueMs = 0;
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
      const pauseMs = nextPauseMs(failure?.pauseMs, err);
      this.#failed.set(name, { pauseMs, dueMs: Date.now() + pauseMs });
      if (err instanceof ForgeError) metrics.errors.inc({ kind: forge.kind });
      log.warn({ err, step: name }, "a step failed, and is tried again");
    }
  }
}
