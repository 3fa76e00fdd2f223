import { LRUCache } from "lru-cache";
import { type Child, canBeWritten, childrenIn, entryOf, type Folder, MODES, type TreeEntry } from "./folder.ts";
import type { Mirror } from "./mirror.ts";
import { readObjects } from "./objects.ts";
import { GitError, OutputTooLarge } from "./run.ts";
import { EMPTY_TREE, type Tree } from "./tree.ts";

/** About a million files. A few nested trees can name billions, and this is where reading them stops. */
const MAX_BYTES = 128 * 2 ** 20;
const ENTRY_BYTES = 64;

/** Trees never change, and a base is read for every change that is made on it. */
const known = new LRUCache<string, Tree>({ max: 32, maxSize: 200_000, sizeCalculation: ({ size }) => size + 1 });

/** A folder while it is read. */
interface Draft {
  hash: string;
  prefix: string;
  /** The folder at the same path of a similar tree. */
  twin: Folder | undefined;
  folder: Folder & { entries: Map<string, TreeEntry> };
}

/**
 * Reads a tree a level at a time. Folders that `similar` has too are shared and not read again, so the work is in
 * proportion to what differs. Throws OutputTooLarge for a tree past the limit.
 */
export async function readTree(mirror: Mirror, hash: string, similar: Tree = EMPTY_TREE): Promise<Tree> {
  const name = `${mirror.folder}\0${hash}`;
  const found = known.get(name);
  if (found) return found;
  const root = draftOf(hash, "", similar);
  const levels: Draft[][] = [];
  let bytes = 0;
  for (let level = [root]; level.length > 0; ) {
    levels.push(level);
    const childrenOf = await readLevel(mirror, level);
    for (const draft of level) {
      draft.folder.bytes = bytesOf(draft, childrenOf(draft));
      bytes += draft.folder.bytes;
      assertWithinLimit(bytes);
    }
    level = level.flatMap((draft) => fill(draft, childrenOf(draft)));
  }
  for (const { folder } of levels.flat().reverse()) addSubfolders(folder);
  // With the shared folders, so that the answer does not depend on what was read before.
  assertWithinLimit(root.folder.bytes);
  const tree = { ...root.folder, hash };
  known.set(name, tree);
  return tree;
}

function draftOf(hash: string, prefix: string, twin: Folder | undefined): Draft {
  return { hash, prefix, twin, folder: { entries: new Map(), size: 0, bytes: 0, unsafePaths: [] } };
}

async function readLevel(mirror: Mirror, level: Draft[]): Promise<(draft: Draft) => Child[]> {
  const hashes = [...new Set(level.map(({ hash }) => hash))];
  const objects = await readObjects(mirror, hashes, MAX_BYTES);
  const trees = new Map(
    objects.flatMap((object) => (object?.type === "tree" ? [[object.hash, childrenIn(object.content)]] : [])),
  );
  return ({ hash }) => {
    const children = trees.get(hash);
    if (!children) throw new GitError(`the mirror holds no tree ${hash}`);
    return children;
  };
}

/** Gives the folder its own entries, and returns the subfolders that have yet to be read. */
function fill({ prefix, twin, folder }: Draft, children: Child[]): Draft[] {
  const unread: Draft[] = [];
  for (const child of children) {
    const entry = entryOf(prefix, child);
    if (folder.entries.has(entry.key) || !canBeWritten(entry, child.name)) folder.unsafePaths.push(entry.path);
    else if (entry.mode === MODES.folder) {
      const other = twin?.entries.get(entry.key);
      if (other?.folder && other.hash === entry.hash) entry.folder = other.folder;
      else {
        const subfolder = draftOf(entry.hash, `${entry.key}/`, other?.folder);
        entry.folder = subfolder.folder;
        unread.push(subfolder);
      }
    }
    folder.entries.set(entry.key, entry);
  }
  folder.size = children.length;
  return unread;
}

function addSubfolders(folder: Folder): void {
  for (const { folder: subfolder } of folder.entries.values()) {
    if (!subfolder) continue;
    folder.size += subfolder.size;
    folder.bytes += subfolder.bytes;
    for (const path of subfolder.unsafePaths) folder.unsafePaths.push(path);
  }
}

function bytesOf({ prefix }: Draft, children: Child[]): number {
  return children.reduce((sum, { name }) => sum + ENTRY_BYTES + prefix.length + name.length, 0);
}

function assertWithinLimit(bytes: number): void {
  if (bytes > MAX_BYTES) throw new OutputTooLarge("the tree names more files than can be listed");
}
