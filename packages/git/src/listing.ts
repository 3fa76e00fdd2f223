export const MODES = { folder: "040000", executable: "100755", link: "120000", submodule: "160000" } as const;

export interface TreeEntry {
  /** The path's bytes, one to a character. Names that are not UTF-8 differ here even where their `path` is equal. */
  key: string;
  path: string;
  mode: string;
  hash: string;
  folder?: Folder;
}

export interface Folder {
  /** What it holds directly, by key. */
  entries: ReadonlyMap<string, TreeEntry>;
  /** How many entries it holds, at any depth. */
  size: number;
  /** Their part of the listing. It is compared in place of the hash, since a name with a slash can add to a folder. */
  text: Buffer;
  /** Paths below it that no checkout can hold: .git, outside the tree, too long, or listed twice. */
  unsafePaths: string[];
}

export const EMPTY_FOLDER: Folder = { entries: new Map(), size: 0, text: Buffer.alloc(0), unsafePaths: [] };

const MAX_NAME_BYTES = 255;
const MAX_PATH_BYTES = 3072;
const UNSAFE_NAME = /^(?:\.{0,2}|\.git)$|\//i;
const NOT_ASCII = /[\x80-\xff]/;
const TAB = 9;
const HASH_CHARS = 40;

/** Reads what `git ls-tree -rtz` prints. A folder that `similar` has too is passed over, so a small change reads quickly. */
export function parseListing(listing: Buffer, similar: Folder): Folder {
  let at = 0;

  function readFolder(prefix: string, like: Folder): Folder {
    const start = at;
    const folder = { entries: new Map<string, TreeEntry>(), size: 0, unsafePaths: [] as string[] };
    while (at < listing.length) {
      const tab = listing.indexOf(TAB, at);
      const end = listing.indexOf(0, tab);
      const key = listing.toString("latin1", tab + 1, end);
      if (!key.startsWith(prefix)) break;
      const entry: TreeEntry = {
        key,
        path: NOT_ASCII.test(key) ? listing.toString("utf8", tab + 1, end) : key,
        mode: listing.toString("latin1", at, at + MODES.folder.length),
        hash: listing.toString("latin1", tab - HASH_CHARS, tab),
      };
      at = end + 1;
      const isSafe = !folder.entries.has(key) && canBeWritten(entry, key.slice(prefix.length));
      if (isSafe && entry.mode === MODES.folder) entry.folder = contentsOf(`${key}/`, like.entries.get(key)?.folder);
      folder.entries.set(key, entry);
      folder.size += 1 + (entry.folder?.size ?? 0);
      for (const path of isSafe ? (entry.folder?.unsafePaths ?? []) : [entry.path]) folder.unsafePaths.push(path);
    }
    return { ...folder, text: listing.subarray(start, at) };
  }

  function contentsOf(prefix: string, twin: Folder = EMPTY_FOLDER): Folder {
    const end = at + twin.text.length;
    const next = listing.indexOf(TAB, end) + 1;
    const goesOn = next > 0 && listing.toString("latin1", next, next + prefix.length) === prefix;
    if (goesOn || !twin.text.equals(listing.subarray(at, end))) return readFolder(prefix, twin);
    at = end;
    return twin;
  }

  return readFolder("", similar);
}

function canBeWritten({ key, mode }: TreeEntry, name: string): boolean {
  if (mode === MODES.link && /(?:^|\/)\.gitmodules(?:\/|$)/i.test(key)) return false;
  return key.length <= MAX_PATH_BYTES && name.length <= MAX_NAME_BYTES && !UNSAFE_NAME.test(name);
}
