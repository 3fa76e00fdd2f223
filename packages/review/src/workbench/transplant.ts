import { entryAt, isBlob, type Mirror, MODES, readBlobs, type Tree, type TreeEntry } from "@veto/git";
import type { Sandbox } from "@veto/sandbox";

/** So many files are in memory at once. */
const BATCH = 200;

/** Makes those paths of a workspace what they are in `tree`: written, or removed where it lacks them. */
export async function transplant(mirror: Mirror, tree: Tree, workspace: Sandbox, paths: string[]): Promise<void> {
  for (const path of paths) await workspace.remove(path);
  await writeInto(
    workspace,
    mirror,
    paths.flatMap((path) => entryAt(tree, path) ?? []),
  );
}

export async function writeInto(workspace: Sandbox, mirror: Mirror, wanted: readonly TreeEntry[]): Promise<void> {
  const entries = wanted.filter(isBlob);
  while (entries.length > 0) {
    const batch = entries.splice(0, BATCH);
    const contents = await readBlobs(
      mirror,
      batch.map(({ hash }) => hash),
    );
    for (const [index, { path, mode }] of batch.entries()) {
      const bytes = contents[index] ?? Buffer.alloc(0);
      const executable = mode === MODES.executable;
      await workspace.write(path, mode === MODES.link ? { link: bytes.toString() } : { bytes, executable });
    }
  }
}
