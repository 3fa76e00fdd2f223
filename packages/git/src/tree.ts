import { LRUCache } from "lru-cache";
import type { Mirror } from "./mirror.ts";

export const MODES = { folder: "040000", executable: "100755", link: "120000", submodule: "160000" } as const;

export interface TreeEntry {
  /** The name's bytes, one to a character. Names that are not UTF-8 differ here even where their `path` is equal. */
  key: string;
  path: string;
  mode: string;
  hash: string;
}

export interface Tree {
  hash: string;
  /** Files, links, submodules and folders, by key. A folder comes before what it holds. */
  entries: ReadonlyMap<string, TreeEntry>;
  /** Paths that no checkout can hold: inside .git, outside the tree, too long, or listed twice. */
  unsafePaths: string[];
}

export const EMPTY_TREE: Tree = {
  hash: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
  entries: new Map(),
  unsafePaths: [],
};

/** About a million files. A few nested trees can name billions, and this is where listing them stops. */
const LISTING_BYTES = 128 * 2 ** 20;
const UNSAFE_NAME = /^(?:\.{0,2}|\.git)$/i;
const NOT_ASCII = /[\x80-\xff]/;

/** Trees never change, and a base is listed for every change that is made on it. */
const listed = new LRUCache<string, Tree>({
  max: 32,
  maxSize: 200_000,
  sizeCalculation: ({ entries }) => entries.size + 1,
});

/** Throws OutputTooLarge for a tree past the limit. */
export async function readTree(mirror: Mirror, hash: string): Promise<Tree> {
  const name = `${mirror.folder}\0${hash}`;
  const tree =
    listed.get(name) ?? parse(hash, await mirror.git(["ls-tree", "-rtz", hash], { maxBytes: LISTING_BYTES }));
  listed.set(name, tree);
  return tree;
}

function parse(hash: string, output: Buffer): Tree {
  const text = output.toString("latin1");
  const entries = new Map<string, TreeEntry>();
  const unsafePaths: string[] = [];
  for (let at = 0; at < text.length; ) {
    const tab = text.indexOf("\t", at);
    const end = text.indexOf("\0", tab);
    const key = text.slice(tab + 1, end);
    const path = NOT_ASCII.test(key) ? output.toString("utf8", tab + 1, end) : key;
    const entry = { key, path, mode: text.slice(at, at + 6), hash: text.slice(tab - 40, tab) };
    if (entries.has(key) || !canBeWritten(entry, entries)) unsafePaths.push(path);
    entries.set(key, entry);
    at = end + 1;
  }
  return { hash, entries, unsafePaths };
}

function canBeWritten({ key, mode }: TreeEntry, before: Tree["entries"]): boolean {
  const slash = key.lastIndexOf("/");
  if (slash >= 0 && before.get(key.slice(0, slash))?.mode !== MODES.folder) return false;
  if (mode === MODES.link && /(?:^|\/)\.gitmodules(?:\/|$)/i.test(key)) return false;
  return key.length <= 3072 && key.length - slash <= 256 && !UNSAFE_NAME.test(key.slice(slash + 1));
}

export function entryAt({ entries }: Tree, path: string): TreeEntry | undefined {
  return entries.get(Buffer.from(path).toString("latin1"));
}

/** A file or a link. */
export function isBlob({ mode }: TreeEntry): boolean {
  return mode !== MODES.folder && mode !== MODES.submodule;
}

/** The files, links and submodules of `tree` that `other` lacks or holds in another form. */
export function entriesNotIn(tree: Tree, other: Tree): TreeEntry[] {
  const found: TreeEntry[] = [];
  for (const entry of tree.entries.values()) {
    if (entry.mode === MODES.folder) continue;
    const twin = other.entries.get(entry.key);
    if (twin?.hash !== entry.hash || twin.mode !== entry.mode) found.push(entry);
  }
  return found;
}
