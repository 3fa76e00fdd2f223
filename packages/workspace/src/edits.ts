import { readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import { isBlob, MODES, type Tree, type TreeEntry, writeForeignEntries } from "@veto/git";
import type { Sandbox } from "@veto/sandbox";
import type { Repository } from "./repository.ts";

/** By path: new content, a file of any tree in the mirror, or undefined to remove what is there. */
export type Edits = ReadonlyMap<string, { bytes: Uint8Array; executable: boolean } | TreeEntry | undefined>;

/** A file from the mirror gets the line ends and the encoding that it would have in a checkout of `tree`. */
export async function applyEdits(
  sandbox: Sandbox,
  { mirror, leases }: Repository,
  tree: Tree,
  edits: Edits,
): Promise<void> {
  for (const [path, edit] of edits) if (!edit) await sandbox.remove(path);
  const entries: TreeEntry[] = [];
  for (const [path, edit] of edits) {
    if (edit && "bytes" in edit) await sandbox.write(path, edit);
    else if (edit && isBlob(edit)) entries.push({ ...edit, path, key: Buffer.from(path).toString("latin1") });
  }
  if (entries.length === 0) return;
  const draft = leases.draft();
  await writeForeignEntries(mirror, tree, entries, { root: draft.content, scratch: join(draft.path, "git") });
  for (const { path, mode } of entries) await copyInto(sandbox, draft.content, path, mode);
}

/** Copies a file or a link of the host's `folder` to the same path in a sandbox. */
export async function copyInto(sandbox: Sandbox, folder: string, path: string, mode: string): Promise<void> {
  const file = join(folder, path);
  if (mode === MODES.link) await sandbox.write(path, { link: await readlink(file) });
  else await sandbox.write(path, { bytes: await readFile(file), executable: mode === MODES.executable });
}
