import type { Trial } from "../contract.ts";
import { runControl } from "./retry.ts";
import type { SuiteRun } from "./suite-run.ts";

const MAX_AGE_MS = 10 * 60_000;
const MAX_BYTES = 64 * 1024 * 1024;
const BYTES_PER_ENTRY = 16 * 1024;
const BYTES_PER_TEST = 200;

/** The base's results on this worker. A change's own result is never kept. */
export class BaseResults {
  /** Least recently used first. */
  readonly #kept = new Map<string, { run: SuiteRun; expiresAt: number; bytes: number }>();
  readonly #running = new Map<string, Promise<SuiteRun>>();

  /** With `fresh`, only a run that has yet to end will do. */
  async get(trial: Trial, fresh: boolean): Promise<SuiteRun> {
    for (;;) {
      const running = this.#running.get(trial.baseKey);
      const kept = fresh ? undefined : this.#recall(trial.baseKey);
      if (!kept && !running) return this.#make(trial);
      // The review that runs the base may be aborted or meet a fault. The next in line then takes over.
      const run = kept ?? (running && (await outcomeOf(running, trial.signal)));
      trial.signal.throwIfAborted();
      if (!run) continue;
      trial.onBaseResult(true);
      return run;
    }
  }

  #make(trial: Trial): Promise<SuiteRun> {
    trial.onBaseResult(false);
    const running = runControl(trial)
      .then((run) => this.#keep(trial.baseKey, run))
      .finally(() => this.#running.delete(trial.baseKey));
    this.#running.set(trial.baseKey, running);
    return running;
  }

  #recall(key: string): SuiteRun | undefined {
    const entry = this.#kept.get(key);
    this.#kept.delete(key);
    if (!entry || entry.expiresAt <= Date.now()) return undefined;
    this.#kept.set(key, entry);
    return entry.run;
  }

  #keep(key: string, run: SuiteRun): SuiteRun {
    this.#kept.delete(key);
    // A bootstrap can fail by an outage and a timeout by load, which may be over for the next review.
    if (run.ending !== "exited") return run;
    this.#kept.set(key, { run, expiresAt: Date.now() + MAX_AGE_MS, bytes: bytesOf(run) });
    let total = 0;
    for (const [other, { bytes, expiresAt }] of [...this.#kept].reverse()) {
      total += bytes;
      if (other !== key && (total > MAX_BYTES || expiresAt <= Date.now())) this.#kept.delete(other);
    }
    return run;
  }
}

function bytesOf({ log, report }: SuiteRun): number {
  let bytes = BYTES_PER_ENTRY + log.length;
  for (const [identity, { message = "" }] of report?.value ?? []) {
    bytes += BYTES_PER_TEST + 2 * identity.length + message.length;
  }
  return bytes;
}

/** Nothing if the run throws, or if the one who waits is aborted first. */
function outcomeOf(running: Promise<SuiteRun>, signal: AbortSignal): Promise<SuiteRun | undefined> {
  return new Promise((resolve) => {
    const giveUp = (): void => resolve(undefined);
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp, { once: true });
    running.then(resolve, giveUp).finally(() => signal.removeEventListener("abort", giveUp));
  });
}
