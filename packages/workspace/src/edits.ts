import { isBlob, type Mirror, MODES, readBlobs, type TreeEntry } from "@veto/git";
import type { Sandbox } from "@veto/sandbox";

/** By path: new content, a file of any tree in the mirror, or undefined to remove what is there. */
export type Edits = ReadonlyMap<string, { bytes: Uint8Array; executable: boolean } | TreeEntry | undefined>;

/** So many files are in memory at once. */
const BATCH = 200;

export async function applyEdits(sandbox: Sandbox, mirror: Mirror, edits: Edits): Promise<void> {
  for (const [path, edit] of edits) if (!edit) await sandbox.remove(path);
  const entries: TreeEntry[] = [];
  for (const [path, edit] of edits) {
    if (edit && "bytes" in edit) await sandbox.write(path, edit);
    else if (edit && isBlob(edit)) entries.push({ ...edit, path });
  }
  while (entries.length > 0) {
    const batch = entries.splice(0, BATCH);
    const contents = await readBlobs(
      mirror,
      batch.map(({ hash }) => hash),
    );
    for (const [index, { path, mode }] of batch.entries()) {
      const bytes = contents[index] ?? Buffer.alloc(0);
      const executable = mode === MODES.executable;
      await sandbox.write(path, mode === MODES.link ? { link: bytes.toString() } : { bytes, executable });
    }
  }
}
