import { EMPTY_FOLDER, type Folder, MODES, type TreeEntry } from "./folder.ts";

export interface Tree extends Folder {
  hash: string;
}

export const EMPTY_TREE: Tree = { ...EMPTY_FOLDER, hash: "4b825dc642cb6eb9a060e54bf8d69288fbee4904" };

export function entryAt(tree: Tree, path: string): TreeEntry | undefined {
  const key = Buffer.from(path).toString("latin1");
  let folder: Folder | undefined = tree;
  for (let slash = key.indexOf("/"); slash >= 0; slash = key.indexOf("/", slash + 1)) {
    folder = folder?.entries.get(key.slice(0, slash))?.folder;
  }
  return folder?.entries.get(key);
}

/** A file or a link. */
export function isBlob({ mode }: TreeEntry): boolean {
  return mode !== MODES.folder && mode !== MODES.submodule;
}

/** All files, links and submodules. */
export function leavesOf(tree: Folder): TreeEntry[] {
  return entriesNotIn(tree, EMPTY_FOLDER);
}

/** The files, links and submodules of `tree` that `other` lacks or holds in another form. */
export function entriesNotIn(tree: Folder, other: Folder = EMPTY_FOLDER, found: TreeEntry[] = []): TreeEntry[] {
  for (const entry of tree.entries.values()) {
    const twin = other.entries.get(entry.key);
    if (twin && areEqual(entry, twin)) continue;
    if (entry.folder) entriesNotIn(entry.folder, twin?.folder, found);
    else found.push(entry);
  }
  return found;
}

/** What must be deleted from `tree` on the way to `other`: a folder and not also its files, and nothing that is replaced. */
export function topmostRemovals(tree: Folder, other: Folder): TreeEntry[] {
  return [...tree.entries.values()].flatMap((entry) => {
    const twin = other.entries.get(entry.key);
    if (!twin) return entry;
    if (!entry.folder || areEqual(entry, twin) || isBlob(twin)) return [];
    return topmostRemovals(entry.folder, twin.folder ?? EMPTY_FOLDER);
  });
}

function areEqual(one: TreeEntry, other: TreeEntry): boolean {
  return one.hash === other.hash && one.mode === other.mode;
}
