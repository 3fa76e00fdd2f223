import type { Assignment } from "@veto/core";
import type { Fleet } from "@veto/fleet";
import type { Checker } from "@veto/review";
import type { WorkerMetrics, WorkerQueue } from "./metrics.ts";
import type { ReuseAudits } from "./reuse-audits.ts";
import type { SlowFetches } from "./slow-fetches.ts";

export interface WorkerContext {
  fleet: Fleet;
  name: string;
  queue: WorkerQueue;
  metrics: WorkerMetrics;
  /** The reviews that may be running commands in this worker. */
  running: Set<Assignment>;
  slowFetches: SlowFetches;
  audits: ReuseAudits;
  checker(): Promise<Checker>;
}
