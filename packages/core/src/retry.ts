import { type Manifest, replayOf } from "./manifest.ts";
import type { Task } from "./task.ts";

/**
 * The task that tries a review's change again, in its series and with no id. The head stays the commit that was judged,
 * and the sign-offs given since count. Without `sameBase` the base is resolved afresh, so that a fix there counts too.
 */
export function retryOf(manifest: Manifest, { sameBase = false } = {}): Task {
  const { task } = manifest;
  const subject = sameBase ? manifest.subject : { ...manifest.subject, base: undefined };
  const { signoffs: _asReplayed, ...again } = replayOf({ ...manifest, subject });
  const series = task.signoffs?.series;
  return { ...again, ...(task.series && { series: task.series }), ...(series && { signoffs: { series } }) };
}
