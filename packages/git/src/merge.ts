import { commitTree } from "./commit-tree.ts";
import { type Commit, isAncestor } from "./commits.ts";
import type { Mirror } from "./mirror.ts";
import { outputOf } from "./run.ts";

/** Merges `head` into `base` in the mirror alone. A head that holds its base is its own merge. */
export async function mergeCommits(
  mirror: Mirror,
  base: Commit,
  head: Commit,
): Promise<Commit | { conflicts: string[] }> {
  if (await isAncestor(mirror, base, head)) return head;
  const result = await mirror.run([
    "merge-tree",
    "--write-tree",
    "--name-only",
    "--no-messages",
    "-z",
    base.hash,
    head.hash,
  ]);
  const [tree = "", ...conflicts] = result.stdout.toString().split("\0").slice(0, -1);
  // git also exits with 1 when it cannot read or write an object, and then it has a complaint.
  if (result.exitCode === 1 && tree !== "" && result.complaint === "") return { conflicts: [...new Set(conflicts)] };
  outputOf(result);
  return commitTree(mirror, tree, [base.hash, head.hash], "Merge the change under review");
}
