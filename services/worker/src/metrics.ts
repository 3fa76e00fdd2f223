import { CACHES, STAGES } from "@veto/core";
import { type Consumer, counter, seconds } from "@veto/fleet";
import { Gauge, type Registry } from "prom-client";

const WORKER_QUEUES = ["inspect", "run"] as const;
export type WorkerQueue = (typeof WORKER_QUEUES)[number];

export type WorkerMetrics = ReturnType<typeof createMetrics>;

export function createMetrics(registry: Registry) {
  const queues = WORKER_QUEUES.map((queue) => ({ queue }));
  const stages = STAGES.map((stage) => ({ stage }));
  const causes = ["environment", "lost", "store"].map((cause) => ({ cause }));
  const lookups = CACHES.flatMap((cache) => ["hit", "miss"].map((result) => ({ cache, result })));
  const results = ["agrees", "differs"].map((result) => ({ result }));
  return {
    wait: seconds(registry, "veto_wait_seconds", "Time from acceptance to the first attempt.", queues),
    run: seconds(registry, "veto_run_seconds", "Time that one attempt took.", queues),
    stage: seconds(registry, "veto_stage_seconds", "Time that one attempt spent in a stage.", stages),
    retries: counter(registry, "veto_retries_total", "Attempts that had to be repeated.", causes),
    audits: counter(registry, "veto_reuse_audits_total", "Whole runs that were held against a reused result.", results),
    caches: counter(registry, "veto_cache_requests_total", "Look-ups in a worker's caches.", lookups),
  };
}

export function exportSlots(registry: Registry, consumers: Record<WorkerQueue, Consumer>): void {
  const gauge = (name: string, help: string, field: "slots" | "busySlots"): Gauge =>
    new Gauge({
      name,
      help,
      labelNames: ["queue"],
      registers: [registry],
      collect() {
        for (const queue of WORKER_QUEUES) this.set({ queue }, consumers[queue][field]);
      },
    });
  gauge("veto_worker_slots", "Deliveries that this worker takes at once; 0 while it takes none.", "slots");
  gauge("veto_worker_busy_slots", "Deliveries that this worker has in hand.", "busySlots");
}
