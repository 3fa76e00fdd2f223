import { commitTree } from "./commit-tree.ts";
import type { Commit } from "./commits.ts";
import type { Mirror } from "./mirror.ts";
import { readBlobs } from "./objects.ts";
import { readTree } from "./read-tree.ts";
import { outputOf } from "./run.ts";
import { entryAt, isBlob } from "./tree.ts";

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
    if (tried.exitCode !== 0 && (await canReadTargets(mirror, base, patch))) return { refused: tried.complaint };
    outputOf(applied);
  }
  const tree = (await mirror.git(["write-tree"], { variables })).toString().trim();
  mirror.addedBytes += patch.length;
  return commitTree(mirror, tree, [base.hash], "Apply the patch under review");
}

/** git says that a patch does not apply also when the file is there, but corrupt. Throws GitError for such a file. */
async function canReadTargets(mirror: Mirror, base: Commit, patch: Uint8Array): Promise<boolean> {
  // In reverse, a renamed file is listed by its old name.
  const { stdout } = await mirror.run(["apply", "--reverse", "--numstat", "-z"], { input: patch });
  const tree = await readTree(mirror, base.tree);
  const paths = Array.from(stdout.toString().matchAll(/[-\d]+\t[-\d]+\t([^\0]+)\0/g), ([, path = ""]) => path);
  const targets = paths.flatMap((path) => entryAt(tree, path) ?? []).filter(isBlob);
  await readBlobs(
    mirror,
    targets.map(({ hash }) => hash),
  );
  return mirror.holdsFilesOf([base.hash]);
}
