import { type Seen, skipped, type TaskContext } from "./check.ts";

/** A bundle is judged by its own plan. Its patch then goes to the checks that read a diff. */
export async function bundle({ review }: TaskContext): Promise<Seen> {
  const { task } = review.assignment;
  if (task.kind !== "bundle") return skipped("the task is not a bundle");
  const { judgeBundle } = await import("@veto/interop");
  const { check, patch, patchDigest, result } = await judgeBundle(task.bundle, review.blobs);
  return { ...check, patch: { bytes: patch, digest: patchDigest }, attachments: { verification_result: result } };
}
