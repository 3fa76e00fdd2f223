import { Fault, type PatchTask, type Policy, sha256 } from "@veto/core";
import { type Diff, parseDiff } from "@veto/diff";
import { checkPatchRules, unreadablePatch } from "../checks/patch.ts";
import { checkPaths } from "../checks/paths.ts";
import type { Review } from "../review.ts";

/** A patch with no repository is only read: no disk, no git and no sandbox. */
export async function reviewDiff(review: Review, task: PatchTask): Promise<void> {
  review.enter("inspect");
  const bytes = await loadPatch(review, task);
  const { policy } = Object.assign(review.evidence, review.worker.policies(task));
  const diff = parseDiff(bytes);
  if ("error" in diff) review.record(unreadablePatch(diff.error));
  else inspectDiff(review, policy, diff);
}

/** The patch's bytes, which become the review's subject. */
export async function loadPatch(review: Review, { patch }: PatchTask): Promise<Buffer> {
  if (typeof patch === "string") {
    const bytes = Buffer.from(patch);
    review.evidence.subject.patch_digest = sha256(bytes);
    return bytes;
  }
  review.evidence.subject.patch_digest = patch.blob;
  const bytes = await review.blobs.get(patch.blob);
  if (!bytes) throw new Fault("internal_error", `the store does not hold the patch ${patch.blob}`);
  return bytes;
}

export function inspectDiff(review: Review, policy: Policy, diff: Diff): void {
  const paths: string[] = [];
  const aliases: string[] = [];
  for (const file of diff.files) {
    paths.push(file.path);
    if (file.oldPath !== null && file.oldPath !== file.path && file.status !== "copied") paths.push(file.oldPath);
    aliases.push(...file.aliases);
  }
  review.record(checkPatchRules(policy.patch, diff), checkPaths(policy.paths, paths, aliases));
}
