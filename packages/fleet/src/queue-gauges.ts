import { Gauge } from "prom-client";
import type { Fleet } from "./fleet.ts";
import { type QueueDepth, queueDepths } from "./ledger/stats.ts";
import { within } from "./service/index.ts";

const TASKS = "veto_queue_tasks";
const READ_TIMEOUT_MS = 2000;

/** Read from Redis at each scrape, so every process that exports them says the same. They vanish while it is down. */
export function exportQueueGauges(fleet: Fleet): void {
  const { registry } = fleet.service;
  if (registry.getSingleMetric(TASKS)) return;
  const read = (): Promise<QueueDepth[]> => within(READ_TIMEOUT_MS, queueDepths(fleet)).catch(() => []);
  new Gauge({
    name: TASKS,
    help: "Tasks in the whole fleet's queues. Aggregate with max, not sum.",
    labelNames: ["queue", "state"],
    registers: [registry],
    async collect() {
      const depths = await read();
      this.reset();
      for (const { queue, waiting, held } of depths) {
        this.set({ queue, state: "waiting" }, waiting);
        this.set({ queue, state: "held" }, held);
      }
    },
  });
  new Gauge({
    name: "veto_queue_oldest_age_seconds",
    help: "How long the oldest task of a queue has waited. Aggregate with max, not sum.",
    labelNames: ["queue"],
    registers: [registry],
    async collect() {
      const depths = await read();
      this.reset();
      for (const { queue, oldestAgeMs } of depths) this.set({ queue }, oldestAgeMs / 1000);
    },
  });
}
