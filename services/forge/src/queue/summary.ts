import type { MergeQueue } from "@veto/core";
import type { Context } from "../context.ts";
import type { Entry, Queue } from "./queue.ts";

const STATES = { passed: "passed", rejected: "failed", stopped: "failed", fault: "testing" } as const;

/** The queues as `GET /v1/queues` shows them. */
export function summarizeQueues({ forge, info, state }: Context): MergeQueue[] {
  return [...state.queues].map(([branch, queue]) => ({
    forge: forge.name,
    repository: info.name,
    branch,
    window: queue.window,
    entries: queue.entries.map((entry) => {
      const { number, head, by, queuedAtMs, build } = entry;
      const queued_at = new Date(queuedAtMs).toISOString();
      return { number, head, by, queued_at, state: stateOf(queue, entry), review: build?.id };
    }),
  }));
}

function stateOf({ landing }: Queue, { number, build }: Entry): MergeQueue["entries"][number]["state"] {
  if (landing?.number === number) return "landing";
  if (!build) return "waiting";
  return build.result ? STATES[build.result.kind] : "testing";
}
