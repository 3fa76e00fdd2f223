import type { BundleTask } from "@veto/core";
import { parseDiff } from "@veto/diff";
import { unreadablePatch } from "../checks/patch.ts";
import type { Review } from "../review.ts";
import { inspectDiff } from "./diff.ts";

/** A bundle is judged by its own plan first, and then its patch by the task's policy. */
export async function reviewBundle(review: Review, task: BundleTask): Promise<void> {
  review.enter("inspect");
  const { policy } = Object.assign(review.evidence, review.worker.policies(task));
  const { judgeBundle } = await import("@veto/interop/bundle");
  const { check, patch, patchDigest, result } = await judgeBundle(task.bundle, review.blobs);
  review.record(check);
  if (patchDigest) review.evidence.subject.patch_digest = patchDigest;
  if (result) await review.attach("verification_result", result);
  const diff = parseDiff(patch ?? new Uint8Array());
  if (!("error" in diff)) inspectDiff(review, policy, diff);
  // Otherwise the bundle's own check has said already why there is no patch to read.
  else if (check.objections.length === 0) review.record(unreadablePatch(diff.error));
}
