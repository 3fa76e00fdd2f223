import { LIMITS } from "@veto/core";
import { diffBetween, OutputTooLarge } from "@veto/git";
import type { Progress } from "../progress.ts";
import type { Change } from "./change.ts";

const CONTEXT_LINES = 3;

/** Keeps the change's diff for people to read. No check reads this copy, so one that is too large is left out. */
export async function attachDiff(review: Progress, change: Change): Promise<void> {
  if (change.count === 0) return;
  const [before, after] = [change.tree("base"), change.tree("head")];
  try {
    await review.attach("diff", await diffBetween(change.mirror, before, after, LIMITS.shownDiffBytes, CONTEXT_LINES));
  } catch (error) {
    if (!(error instanceof OutputTooLarge)) throw error;
  }
}
