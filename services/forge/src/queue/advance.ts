import type { Context } from "../context.ts";
import { newRun, runSchema } from "../run.ts";
import { targetOf } from "../target.ts";
import { settleLanding } from "./landing.ts";
import { takeOut } from "./membership.ts";
import { halveWindow, nextMove, type Queue, speculate } from "./queue.ts";

/** Catches up with the branch, takes out the entries that failed, and starts the builds that are wanted. */
export async function advanceQueue(context: Context, branch: string, queue: Queue): Promise<void> {
  const { pulls, queues } = context.state;
  if (queue.landing) context.branches.delete(branch);
  const target = await targetOf(context, branch);
  if (target && queue.landing) {
    await settleLanding(context, queue, queue.landing, target.base);
    context.branches.delete(branch);
  } else if (target) queue.tip = target.base;
  for (const { number } of queue.entries) {
    const tracked = pulls.get(number);
    if (tracked && !target) takeOut(context, tracked, "changed", "Its base branch is gone.");
  }
  if (!target || (queue.entries.length === 0 && !queue.landing)) return void queues.delete(branch);

  for (;;) {
    speculate(queue, Date.now(), ({ number, head }, after) => {
      const { run, reply } = pulls.get(number) ?? {};
      // An entry is the trusted side for those behind it, so it must have passed a review of its own.
      if (run?.result?.kind !== "passed") return undefined;
      const isSameMerge = after.length === 0 && run.base === queue.tip && run.policyFrom === target.policyFrom;
      return isSameMerge ? run : newRun({ ...target, base: queue.tip, head, after, reply });
    });
    const next = nextMove(queue);
    const tracked = next && pulls.get(next.entry.number);
    if (next?.move !== "evict" || !tracked) return;
    // The comment and the status now show the review that failed.
    tracked.run = runSchema.parse(next.build);
    takeOut(context, tracked, "failed", "It does not pass together with what has landed before it.");
    halveWindow(queue);
  }
}
