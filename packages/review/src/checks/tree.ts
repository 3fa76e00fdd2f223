import { type Check, LIMITS, type Policy } from "@veto/core";
import { parseDiff } from "@veto/diff";
import { describeObjects, diffBetween, entriesNotIn, isBlob, OutputTooLarge } from "@veto/git";
import type { Comparison } from "../repository/comparison.ts";
import { named, objecting } from "./check.ts";
import { changesFiles, checkPatchRules, hasPatchRules, unreadablePatch } from "./patch.ts";

const MB = 2 ** 20;

/** The `patch` check of a change in a repository. It reads what really differs between the two trees. */
export async function checkTree(comparison: Comparison, policy: Policy): Promise<Check> {
  const { mirror, before, head, changes } = comparison;
  if (changes.length === 0) return objecting("patch", "patch_empty", "the change does not differ from its merge base");
  const inherited = new Set(before.unsafePaths);
  const unsafe = head.tree.unsafePaths.filter((path) => !inherited.has(path));
  if (unsafe.length > 0) return objecting("patch", "patch_unsupported", `no checkout can hold ${named(unsafe)}`);
  // A few bytes in a pack can unpack to more than the worker's disk, and a checkout is made outside the sandbox.
  const megabytes = Math.ceil((await bytesAdded(comparison)) / MB);
  if (megabytes > policy.limits.disk_mb) {
    const message = `the change's files take ${megabytes} MB, and limits.disk_mb is ${policy.limits.disk_mb}`;
    return objecting("patch", "limit_exceeded", message);
  }
  if (!hasPatchRules(policy.patch)) return changesFiles(changes.length);
  try {
    const diff = parseDiff(await diffBetween(mirror, before, head.tree, LIMITS.patchBytes));
    return "error" in diff ? unreadablePatch(diff.error) : checkPatchRules(policy.patch, diff);
  } catch (error) {
    if (!(error instanceof OutputTooLarge)) throw error;
    return objecting("patch", "patch_too_large", `the change's diff is over ${LIMITS.patchBytes / MB} MB`);
  }
}

async function bytesAdded({ mirror, before, head }: Comparison): Promise<number> {
  const hashes = entriesNotIn(head.tree, before)
    .filter(isBlob)
    .map(({ hash }) => hash);
  return (await describeObjects(mirror, hashes)).reduce((sum, { size }) => sum + size, 0);
}
