import { localPathOf } from "@veto/core";
import type { Delivery, Service } from "@veto/fleet";
import { Gauge } from "prom-client";

/** A fetch that takes longer only waits for the network, and lets another review have its slot. */
const SLOW_MS = 2000;
const LONGEST_POSTPONEMENT_MS = 30_000;

/** Keeps a git host that hangs from taking a worker's slots. */
export class SlowFetches {
  readonly #fetches = new Set<{ host: string; startedAt: number }>();
  readonly #service: Service;
  readonly #mostForOneHost: number;

  constructor(service: Service, mostForOneHost: number) {
    this.#service = service;
    this.#mostForOneHost = mostForOneHost;
    const fetches = this.#fetches;
    new Gauge({
      name: "veto_worker_slow_fetches",
      help: `Reviews that have been fetching for more than ${SLOW_MS / 1000} s.`,
      registers: [service.registry],
      collect() {
        this.set(fetches.size);
      },
    });
  }

  /** How long a review of this repository should stay in the queue, if enough others already wait for its host. */
  postponementMs(repo: string | undefined): number | undefined {
    if (repo === undefined) return undefined;
    const host = hostOf(repo);
    const starts = [...this.#fetches].flatMap((fetch) => (fetch.host === host ? fetch.startedAt : []));
    if (starts.length < this.#mostForOneHost) return undefined;
    return Math.min(LONGEST_POSTPONEMENT_MS, Math.round((performance.now() - Math.max(...starts)) / 2));
  }

  /** The result of `work`, which lends out its slot while it is slow. A local fetch is slow only when the machine is busy. */
  async watch<Result>(repo: string, work: Promise<Result>, { slot, signal }: Delivery): Promise<Result> {
    if (localPathOf(repo) !== undefined) return work;
    const fetch = { host: hostOf(repo), startedAt: performance.now() };
    const timer = setTimeout(() => {
      this.#fetches.add(fetch);
      this.#service.log.warn({ host: fetch.host }, "a fetch is slow, and other reviews go on");
      slot.lend();
    }, SLOW_MS);
    const result = await work.finally(() => {
      clearTimeout(timer);
      this.#fetches.delete(fetch);
    });
    await slot.reclaim(signal);
    return result;
  }
}

function hostOf(repo: string): string {
  return /^(?:[\w+]+:\/\/)?(?:[^/@]*@)?([^/:]*(?::\d+(?=\/))?)/.exec(repo)?.[1]?.toLowerCase() ?? repo;
}
