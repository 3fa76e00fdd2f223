import type { Context } from "../context.ts";
import { newRun, runSchema } from "../run.ts";
import { findTarget } from "../target.ts";
import { takeOut } from "./membership.ts";
import { type Build, halveWindow, nextMove, type Queue, speculate } from "./queue.ts";
import { settleLanding } from "./settle.ts";

/** Catches up with the branch, takes out the entries that failed, and starts the builds that are wanted. */
export async function advanceQueue(context: Context, branch: string, queue: Queue): Promise<void> {
  const { pulls, queues } = context.state;
  if (queue.landing) context.branches.delete(branch);
  const target = await findTarget(context, branch);
  if (target && queue.landing) {
    await settleLanding(context, { branch, queue, landing: queue.landing, tip: target.base });
    context.branches.delete(branch);
  } else if (target) queue.tip = target.base;
  if (!target || target.isShadow) {
    const why = target ? "The branch is now reviewed in shadow." : "Its base branch is gone.";
    for (const { number } of queue.entries) takeOut(context, number, "changed", why);
  }
  if (!target || (queue.entries.length === 0 && !queue.landing)) return void queues.delete(branch);

  for (;;) {
    speculate(queue, Date.now(), ({ number, head }, after) => {
      const { run, reply } = pulls.get(number) ?? {};
      if (run?.result?.kind !== "passed") return undefined;
      const isSameMerge = after.length === 0 && run.base === queue.tip && run.policyFrom === target.policyFrom;
      return isSameMerge ? run : newRun({ ...target, base: queue.tip, head, after, reply });
    });
    const next = nextMove(queue);
    if (next?.move !== "evict") return;
    const tracked = pulls.get(next.entry.number);
    // The comment and the status now show the review that failed.
    if (tracked) Object.assign(tracked, { run: runSchema.parse(next.build), fault: undefined });
    takeOut(context, next.entry.number, "failed", whyEvicted(next.build));
    halveWindow(queue);
  }
}

function whyEvicted({ result }: Build): string {
  if (result?.kind === "rejected") return "It does not pass together with what has landed before it.";
  return result?.codes.includes("signoff_required")
    ? "Together with what has landed before it, it needs a sign-off."
    : "Together with what has landed before it, it could not be judged.";
}
