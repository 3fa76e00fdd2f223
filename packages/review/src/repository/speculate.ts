import { Fault, named, POLICY_FILE } from "@veto/core";
import {
  type Commit,
  entryAt,
  isAncestor,
  type Mirror,
  mergeBases,
  mergeCommits,
  readCommit,
  readTree,
} from "@veto/git";
import type { Progress } from "../progress.ts";
import type { Commits } from "./commits.ts";

/**
 * The commits, with the base as it will be once the task's `after` have landed on it. Its warnings tell a merge queue
 * when the result may not hold after those landings.
 */
export async function speculate(review: Progress, mirror: Mirror, commits: Commits): Promise<Commits> {
  const { base: tip, head, after, policyFrom } = commits;
  if (!tip || after.length === 0) return commits;
  let base = tip;
  for (const commit of after) base = await mergeAhead(mirror, base, commit);

  const policyAt = async ({ tree }: Commit) => entryAt(await readTree(mirror, tree), POLICY_FILE)?.hash;
  if (!policyFrom && (await policyAt(base)) !== (await policyAt(tip))) {
    review.warn("after_changes_policy", `the commits ahead edit ${POLICY_FILE}, and the base's own was used`);
  }
  for (const hash of await mergeBases(mirror, base, head)) {
    if (await isAncestor(mirror, await readCommit(mirror, hash), tip)) continue;
    review.warn("after_shares_history", `the change shares ${hash} with the commits ahead of it`);
  }
  return { ...commits, base };
}

async function mergeAhead(mirror: Mirror, base: Commit, commit: Commit): Promise<Commit> {
  const merge = await mergeCommits(mirror, base, commit);
  if (!("conflicts" in merge)) return merge;
  throw new Fault(
    "base_broken",
    `${commit.hash}, which is ahead of the change, conflicts in ${named(merge.conflicts)}`,
  );
}
