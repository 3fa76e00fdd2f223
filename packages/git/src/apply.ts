import { commitTree } from "./commit-tree.ts";
import type { Commit } from "./commits.ts";
import type { Mirror } from "./mirror.ts";
import { outputOf } from "./run.ts";

/** Commits a patch on `base`, in the mirror alone: no file of it touches the disk. `index` is a path to work in. */
export async function applyPatch(
  mirror: Mirror,
  base: Commit,
  { bytes: patch, unidiffZero }: { bytes: Uint8Array; unidiffZero: boolean },
  index: string,
): Promise<Commit | { refused: string }> {
  const variables = { GIT_INDEX_FILE: index };
  const apply = ["apply", "--cached", "--whitespace=nowarn", ...(unidiffZero ? ["--unidiff-zero"] : [])];
  await mirror.git(["read-tree", base.tree], { variables });
  const applied = await mirror.run(apply, { variables, input: patch });
  if (applied.exitCode !== 0) {
    // A dry run writes nothing, so a full disk cannot be what it objects to.
    const tried = await mirror.run([...apply, "--check"], { variables, input: patch });
    if (tried.exitCode !== 0 && (await mirror.holdsFilesOf([base.hash]))) return { refused: tried.complaint };
    outputOf(applied);
  }
  const tree = (await mirror.git(["write-tree"], { variables })).toString().trim();
  return commitTree(mirror, tree, [base.hash], "Apply the patch under review");
}
