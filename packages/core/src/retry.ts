import { type Manifest, replayOf } from "./manifest.ts";
import { branchNames } from "./presentation.ts";
import type { Task } from "./task.ts";

/**
 * The task that tries a review's change again, in its series and with no id. The head stays the commit that was judged,
 * and the sign-offs given since count. With `sameBase` it follows a sign-off, and is no new attempt. Without it the base
 * is resolved afresh, so that a fix there counts too.
 */
export function retryOf(manifest: Manifest, { sameBase = false } = {}): Task {
  const { id, task } = manifest;
  const subject = sameBase ? manifest.subject : { ...manifest.subject, base: undefined };
  const { signoffs: _asReplayed, follows: _earlier, ...again } = replayOf({ ...manifest, subject });
  const series = task.signoffs?.series;
  const retry = {
    ...again,
    ...(task.series && { series: task.series }),
    ...(series && { signoffs: { series } }),
    ...(sameBase && { follows: id }),
  };
  if (retry.kind !== "commit" && retry.kind !== "patch") return retry;
  const refs = branchNames(manifest);
  // The review that follows a sign-off has its base by hash, although the first one was given a branch or none.
  if (!sameBase && task.follows !== undefined && task.labels?.forge === undefined) retry.base = refs.base;
  return (refs.head ?? refs.base) === undefined ? retry : { ...retry, refs };
}
