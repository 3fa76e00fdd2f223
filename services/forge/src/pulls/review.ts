import type { Context } from "../context.ts";
import { takeOut } from "../queue/membership.ts";
import { hasFailed, isDueAgain, newRun, type Run } from "../run.ts";
import { findEntry, type Tracked } from "../state.ts";
import { findTarget, type Target } from "../target.ts";

const BASE_AT_FAULT = ["base_broken", "policy_invalid", "no_merge_base"];

/** Starts the review that a pull request lacks, and takes it out of the queue if its review does not pass. */
export async function keepReviewed(context: Context, tracked: Tracked, { moved }: { moved: boolean }): Promise<void> {
  const { pull, run, reply, next } = tracked;
  if (pull.state !== "open") return;
  const isRetry = run !== undefined && isDueForRetry(context, pull.number, run);
  const isDue = !run || isRetry;
  const target = isDue || (moved && followsBase(context, tracked)) ? await findTarget(context, pull.branch) : undefined;
  if (target && (isDue || isOutOfDate(run, target))) {
    const fresh = newRun({ ...target, head: pull.head, after: [], reply, follows: next?.follows });
    tracked.fault = isRetry ? shownRun(tracked) : undefined;
    tracked.run = { ...fresh, id: next?.id ?? fresh.id, faults: isRetry ? run.faults + 1 : 0 };
    tracked.next = undefined;
  }
  if (tracked.run?.result?.hasItems) tracked.withItems = tracked.run.id;
  if (hasFailed(tracked.run)) takeOut(context, pull.number, "failed", "Its review does not pass.");
}

/** For when the reviewer's reply or the sign-offs have changed, or someone asks. */
export function requestReview({ state }: Context, tracked: Tracked, next: Tracked["next"] = tracked.next): void {
  tracked.run = undefined;
  tracked.next = next;
  const entry = findEntry(state, tracked.pull.number)?.entry;
  if (entry) entry.build = undefined;
}

/** Has the pull request reviewed again if a sign-off was given or withdrawn elsewhere, as on the page. */
export async function followSignoffs(context: Context, tracked: Tracked): Promise<void> {
  const build = findEntry(context.state, tracked.pull.number)?.entry.build;
  for (const run of [tracked.run, build]) {
    if (!run?.result?.hasItems || !(await context.reviews.isOutdated(run.id))) continue;
    return requestReview(context, tracked, { follows: tracked.run?.id });
  }
}

/** The review that the comment and the status are about. Retries that end as the first did are no news. */
export function shownRun({ run, fault }: Tracked): Run | undefined {
  const isSame =
    run?.result?.kind === fault?.result?.kind && String(run?.result?.codes) === String(fault?.result?.codes);
  return run && fault && run.faults > 0 && (!run.result || isSame) ? fault : run;
}

/** A broken base is tried again when it moves, and in between only for a pull request that waits in the queue. */
function isDueForRetry({ state }: Context, number: number, run: Run): boolean {
  return isDueAgain(run, Date.now()) && (run.result?.kind === "fault" || findEntry(state, number) !== undefined);
}

/**
 * Reviewing every open pull request after each landing would cost the square of their number, and the queue tests what
 * lands. Only those are reviewed again that the base kept from a verdict, that are stacked, or that leave the shadow.
 */
function followsBase({ state, watch }: Context, { pull, run }: Tracked): boolean {
  if (run?.isShadow || watch.shadow) return !(run?.isShadow && watch.shadow);
  if (run?.result?.kind === "stopped" && run.result.codes.some((code) => BASE_AT_FAULT.includes(code))) return true;
  if (run?.policyFrom === undefined) return false;
  return [...state.pulls.values()].some(({ pull: { source } }) => !source.isFork && source.branch === pull.branch);
}

function isOutOfDate(run: Run, target: Target): boolean {
  return run.isShadow || target.isShadow ? run.isShadow !== target.isShadow : run.base !== target.base;
}
