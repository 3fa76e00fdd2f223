import { LRUCache } from "lru-cache";
import { EMPTY_FOLDER, type Folder, MODES, parseListing, type TreeEntry } from "./listing.ts";
import type { Mirror } from "./mirror.ts";

export interface Tree extends Folder {
  hash: string;
}

export const EMPTY_TREE: Tree = { ...EMPTY_FOLDER, hash: "4b825dc642cb6eb9a060e54bf8d69288fbee4904" };

/** About a million files. A few nested trees can name billions, and this is where listing them stops. */
const LISTING_BYTES = 128 * 2 ** 20;

/** Trees never change, and a base is listed for every change that is made on it. */
const listed = new LRUCache<string, Tree>({ max: 32, maxSize: 200_000, sizeCalculation: ({ size }) => size + 1 });

/** What it has in common with `similar` is shared, not read again. Throws OutputTooLarge for a tree past the limit. */
export async function readTree(mirror: Mirror, hash: string, similar: Tree = EMPTY_TREE): Promise<Tree> {
  const name = `${mirror.folder}\0${hash}`;
  const known = listed.get(name);
  if (known) return known;
  const listing = await mirror.git(["ls-tree", "-rtz", hash], { maxBytes: LISTING_BYTES });
  const tree = { ...parseListing(listing, similar), hash };
  listed.set(name, tree);
  return tree;
}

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
  if (one.folder && other.folder) return one.folder === other.folder || one.folder.text.equals(other.folder.text);
  return one.hash === other.hash && one.mode === other.mode;
}
