import { type CheckDefinition, skipped } from "./check.ts";

/** A bundle is judged by its own plan. Its patch then goes to the checks that read a diff. */
export const bundle: CheckDefinition<"task"> = {
  name: "bundle",
  needs: "task",
  kinds: ["bundle"],
  docs: {
    when: "the task is a [bundle](idkmesh.md)",
    reasons: ["digest_mismatch", "log_missing", "log_invalid", "evidence_unbound", "candidate_failed"],
  },
  async run({ review }) {
    const { task } = review.assignment;
    if (task.kind !== "bundle") return skipped("the task is not a bundle");
    const { judgeBundle } = await import("@veto/interop");
    const { check, patch, patchDigest, result } = await judgeBundle(task.bundle, review.blobs);
    review.patch = patch;
    if (patchDigest) review.evidence.subject.patch_digest = patchDigest;
    if (result) await review.attach("verification_result", result);
    return check;
  },
};
