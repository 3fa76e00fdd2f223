import type { Context } from "../context.ts";
import { takeOut } from "../queue/membership.ts";
import { isDueAgain, newRun } from "../run.ts";
import type { Tracked } from "../state.ts";
import { targetOf } from "../target.ts";

const BASE_AT_FAULT = ["base_broken", "policy_invalid", "no_merge_base"];

/** Starts the review that a pull request lacks, and takes it out of the queue if its review does not pass. */
export async function keepReviewed(
  context: Context,
  tracked: Tracked,
  { poll, moved }: { poll: boolean; moved: boolean },
): Promise<void> {
  if (tracked.pull.state !== "open") return;
  const isAsking = tracked.run?.result?.kind === "stopped" && tracked.run.result.codes.includes("signoff_required");
  if (poll && isAsking && tracked.run && (await context.reviews.isAnswered(tracked.run.id))) tracked.run = undefined;
  const { pull, run, reply } = tracked;
  const isDue = !run || isDueAgain(run, Date.now());
  if (isDue || (moved && followsBase(context, tracked))) {
    const target = await targetOf(context, pull.branch);
    if (target && (isDue || target.base !== run.base)) {
      const faults = isDue && run ? run.faults + 1 : 0;
      tracked.run = { ...newRun({ ...target, head: pull.head, after: [], reply }), faults };
    }
  }
  const kind = tracked.run?.result?.kind;
  if (kind === "rejected" || kind === "stopped") takeOut(context, tracked, "failed", "Its review does not pass.");
}

/** For when the reviewer's reply or the sign-offs have changed. */
export function forgetReviews({ state }: Context, tracked: Tracked): void {
  tracked.run = undefined;
  const entry = state.queues.get(tracked.pull.branch)?.entries.find(({ number }) => number === tracked.pull.number);
  if (entry) entry.build = undefined;
}

/**
 * Reviewing every open pull request after each landing would cost the square of their number, and the queue tests what
 * lands. Only those are reviewed again that the base kept from a verdict, or that are stacked on another.
 */
function followsBase({ state, info }: Context, { pull, run }: Tracked): boolean {
  if (run?.result?.kind === "stopped" && run.result.codes.some((code) => BASE_AT_FAULT.includes(code))) return true;
  if (pull.branch === info.defaultBranch || run?.policyFrom === undefined) return false;
  return [...state.pulls.values()].some(({ pull: { source } }) => !source.isFork && source.branch === pull.branch);
}
