import { LIMITS } from "@veto/core";
import { diffBetween, OutputTooLarge } from "@veto/git";
import type { Progress } from "../progress.ts";
import type { Change } from "./change.ts";

const CONTEXT_LINES = 3;

/** Stores the change's diff for people to read while `work` runs, so that a quick review does not wait for it. */
export async function keepingDiff(review: Progress, change: Change, work: () => Promise<void>): Promise<void> {
  for (const ended of await Promise.allSettled([attachDiff(review, change), work()])) {
    if (ended.status === "rejected") throw ended.reason;
  }
}

/** No check reads this copy, so one that is too large is left out. */
async function attachDiff(review: Progress, change: Change): Promise<void> {
  if (change.count === 0) return;
  const [before, after] = [change.tree("base"), change.tree("head")];
  try {
    await review.attach("diff", await diffBetween(change.mirror, before, after, LIMITS.shownDiffBytes, CONTEXT_LINES));
  } catch (error) {
    if (!(error instanceof OutputTooLarge)) throw error;
  }
}
