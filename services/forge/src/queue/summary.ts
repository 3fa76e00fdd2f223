import type { Freeze, MergeQueue } from "@veto/core";
import type { Context } from "../context.ts";
import type { Entry, Queue } from "./queue.ts";

export function findFreeze({ freezes }: Context, branch: string): Freeze | undefined {
  return freezes.find((freeze) => (freeze.branch ?? branch) === branch);
}

/** The queues as `GET /v1/queues` shows them. */
export function summarizeQueues(context: Context): MergeQueue[] {
  const { forge, watch, state } = context;
  return [...state.queues].map(([branch, queue]) => ({
    forge: forge.name,
    repository: watch.repository,
    branch,
    window: queue.window,
    frozen: findFreeze(context, branch),
    entries: queue.entries.map((entry) => {
      const { number, head, by, queuedAtMs, build, waitsFor } = entry;
      const { title, url } = state.pulls.get(number)?.pull ?? {};
      const queued_at = new Date(queuedAtMs).toISOString();
      return {
        number,
        head,
        by,
        queued_at,
        state: describeState(queue, entry),
        review: build?.id,
        waits_for: waitsFor,
        title,
        url,
      };
    }),
  }));
}

function describeState({ landing }: Queue, { number, build }: Entry): MergeQueue["entries"][number]["state"] {
  if (landing?.number === number) return "landing";
  if (!build) return "waiting";
  if (!build.result || build.result.retryAtMs !== undefined) return "testing";
  return build.result.kind === "passed" ? "passed" : "failed";
}
