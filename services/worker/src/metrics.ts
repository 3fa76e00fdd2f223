import { CACHES, STAGES } from "@veto/core";
import { type Consumer, DURATION_BUCKETS_S } from "@veto/fleet";
import { Counter, Gauge, Histogram, type Registry } from "prom-client";

const WORKER_QUEUES = ["inspect", "run"] as const;
export type WorkerQueue = (typeof WORKER_QUEUES)[number];

export interface WorkerMetrics {
  wait: Histogram<"queue">;
  run: Histogram<"queue">;
  stage: Histogram<"stage">;
  retries: Counter<"cause">;
  caches: Counter<"cache" | "result">;
}

export function createMetrics(registry: Registry): WorkerMetrics {
  const registers = [registry];
  const seconds = <Label extends string>(
    name: string,
    help: string,
    label: Label,
    values: readonly string[],
  ): Histogram<Label> => {
    const histogram = new Histogram<string>({
      name,
      help,
      labelNames: [label],
      buckets: DURATION_BUCKETS_S,
      registers,
    });
    for (const value of values) histogram.zero({ [label]: value });
    return histogram;
  };
  const retries = new Counter({
    name: "veto_retries_total",
    help: "Attempts that had to be repeated.",
    labelNames: ["cause"],
    registers,
  });
  for (const cause of ["environment", "lost", "store"]) retries.inc({ cause }, 0);
  const caches = new Counter({
    name: "veto_cache_requests_total",
    help: "Look-ups in a worker's caches.",
    labelNames: ["cache", "result"],
    registers,
  });
  for (const cache of CACHES) for (const result of ["hit", "miss"]) caches.inc({ cache, result }, 0);
  return {
    wait: seconds("veto_wait_seconds", "Time from acceptance to the first attempt.", "queue", WORKER_QUEUES),
    run: seconds("veto_run_seconds", "Time that one attempt took.", "queue", WORKER_QUEUES),
    stage: seconds("veto_stage_seconds", "Time that one attempt spent in a stage.", "stage", STAGES),
    retries,
    caches,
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
