import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@veto/core";
import type { Logger } from "pino";

/** Something that a service needs is down or full. The message says which, and why. */
export class Unavailable extends Error {
  override name = "Unavailable";
}

/** Throws if the dependency cannot be used. */
export type Probe = () => Promise<void>;

interface Watch {
  probe: Probe;
  problem: string | undefined;
  checkedAt: number;
  checking?: Promise<void> | undefined;
}

/** With SLOW_MS, this keeps a 503 under three seconds when a dependency hangs. */
const PROBE_TIMEOUT_MS = 2000;
const SLOW_MS = 250;
/** A probe of S3 is a paid request, so an idle service asks seldom, and a busy one on demand. */
const IDLE_INTERVAL_MS = 5000;
const DOWN_INTERVAL_MS = 500;

/** Knows which of a service's dependencies are up. */
export class Monitor {
  readonly #watches = new Map<string, Watch>();
  readonly #log: Logger;
  readonly #timer = setInterval(() => void this.problems(), DOWN_INTERVAL_MS).unref();

  constructor(log: Logger) {
    this.#log = log;
  }

  watch(name: string, probe: Probe): void {
    this.#watches.set(name, { probe, problem: undefined, checkedAt: Number.NEGATIVE_INFINITY });
  }

  names(): string[] {
    return [...this.#watches.keys()];
  }

  /** What is wrong, by dependency. One that was last seen longer than `maxAgeMs` ago is asked again. */
  async problems(names = this.names(), maxAgeMs = IDLE_INTERVAL_MS): Promise<Record<string, string>> {
    const now = performance.now();
    const watches = names.map((name) => ({ name, watch: this.#watches.get(name) }));
    const checks: Promise<void>[] = [];
    for (const { name, watch } of watches) {
      if (!watch || now - watch.checkedAt < Math.min(maxAgeMs, watch.problem ? DOWN_INTERVAL_MS : maxAgeMs)) continue;
      watch.checking ??= this.#check(name, watch);
      checks.push(watch.checking);
    }
    if (checks.length > 0) await Promise.all(checks);
    const problems: Record<string, string> = {};
    for (const { name, watch } of watches) if (watch?.problem) problems[name] = watch.problem;
    return problems;
  }

  async require(names: string[], maxAgeMs?: number): Promise<void> {
    const problems = Object.entries(await this.problems(names, maxAgeMs));
    if (problems.length > 0) throw new Unavailable(problems.map(([name, why]) => `${name}: ${why}`).join("; "));
  }

  /** The result of `work`, however slow, unless a dependency is found to be down meanwhile. */
  async during<Result>(names: string[], work: Promise<Result>): Promise<Result> {
    const settled = new AbortController();
    const outage = async (): Promise<never> => {
      for (;;) {
        await sleep(SLOW_MS, undefined, { signal: settled.signal });
        await this.require(names, SLOW_MS);
      }
    };
    try {
      return await Promise.race([work, outage()]);
    } finally {
      settled.abort(null);
    }
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#watches.clear();
  }

  async #check(name: string, watch: Watch): Promise<void> {
    const problem = await within(PROBE_TIMEOUT_MS, watch.probe()).then(() => undefined, messageOf);
    if (problem !== watch.problem && this.#watches.has(name)) {
      if (problem) this.#log.error({ dependency: name, problem }, "a dependency is down");
      else this.#log.info({ dependency: name }, "a dependency is back");
    }
    Object.assign(watch, { problem, checkedAt: performance.now(), checking: undefined });
  }
}

export async function within<Result>(timeoutMs: number, work: Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Unavailable(`no answer within ${timeoutMs / 1000} s`)), timeoutMs);
  });
  try {
    return await Promise.race([work, timeout]);
  } finally {
    clearTimeout(timer);
  }
}
