import { FORGE_KINDS } from "@veto/core";
import { counter, DURATION_BUCKETS_S } from "@veto/fleet";
import { Gauge, Histogram, type Registry } from "prom-client";

const QUEUE_EXITS = ["landed", "landed_untested", "failed", "refused", "changed", "cancelled"] as const;
export type QueueExit = (typeof QUEUE_EXITS)[number];

const DELIVERY_RESULTS = ["delivered", "retried", "failed"] as const;

export type ForgeMetrics = ReturnType<typeof createMetrics>;

/** `queuedAtMs` gives the time of entry of everything in the queues that this process runs. */
export function createMetrics(registry: Registry, queuedAtMs: () => number[]) {
  const registers = [registry];
  new Gauge({
    name: "veto_merge_queue_entries",
    help: "Pull requests in the merge queues that this process runs.",
    registers,
    collect() {
      this.set(queuedAtMs().length);
    },
  });
  new Gauge({
    name: "veto_merge_queue_oldest_age_seconds",
    help: "How long the oldest of those pull requests has been in its queue.",
    registers,
    collect() {
      this.set(queuedAtMs().reduce((oldest, atMs) => Math.max(oldest, Date.now() - atMs), 0) / 1000);
    },
  });
  const byResult = (name: string, help: string, results: readonly string[]) =>
    counter(
      registry,
      name,
      help,
      results.map((result) => ({ result })),
    );
  return {
    wait: new Histogram({
      name: "veto_merge_queue_wait_seconds",
      help: "Time from entering a merge queue to landing.",
      buckets: [...DURATION_BUCKETS_S.filter((seconds) => seconds >= 1), 7200, 14_400],
      registers,
    }),
    exits: byResult("veto_merge_queue_exits_total", "Pull requests that left a merge queue.", QUEUE_EXITS),
    errors: counter(
      registry,
      "veto_forge_errors_total",
      "Requests to a forge that failed.",
      FORGE_KINDS.map((kind) => ({ kind })),
    ),
    deliveries: byResult("veto_webhook_deliveries_total", "Attempts to deliver a webhook.", DELIVERY_RESULTS),
  };
}
