import { setImmediate } from "node:timers/promises";
import { LIMITS } from "@veto/core";
import { diffBetween, OutputTooLarge } from "@veto/git";
import type { Progress } from "../progress.ts";
import type { Change } from "./change.ts";

const CONTEXT_LINES = 3;

/** Stores the change's diff for people to read while `work` waits for its first sandbox, or else after it. */
export async function keepingDiff(review: Progress, change: Change, work: () => Promise<void>): Promise<void> {
  const working = work();
  const attaching = Promise.race([review.nextCommand(), working.catch(() => undefined)])
    .then(() => setImmediate())
    .then(() => attachDiff(review, change));
  for (const ended of await Promise.allSettled([attaching, working])) {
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
