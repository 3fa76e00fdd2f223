import { GitError } from "./run.ts";

export const MODES = {
  folder: "040000",
  file: "100644",
  executable: "100755",
  link: "120000",
  submodule: "160000",
} as const;

export interface TreeEntry {
  /** The path's bytes, one to a character. Names that are not UTF-8 differ here even where their `path` is equal. */
  key: string;
  path: string;
  mode: string;
  hash: string;
  /** Absent for a folder whose own path is unsafe. */
  folder?: Folder;
}

export interface Folder {
  /** What it holds directly, by key. */
  entries: ReadonlyMap<string, TreeEntry>;
  /** How many entries it holds, at any depth. */
  size: number;
  /** About how much memory those take. */
  bytes: number;
  /** Paths below it that a checkout cannot safely contain: .git, outside the tree, too long, or listed twice. */
  unsafePaths: string[];
}

/** An entry as a tree object states it, which does not depend on where that tree lies. */
export interface Child {
  name: string;
  mode: string;
  hash: string;
}

export const EMPTY_FOLDER: Folder = { entries: new Map(), size: 0, bytes: 0, unsafePaths: [] };

const MAX_NAME_BYTES = 255;
const MAX_PATH_BYTES = 3072;
const UNSAFE_NAME = /^(?:\.{0,2}|\.git)$|\//i;
const NOT_ASCII = /[\x80-\xff]/;
const HASH_BYTES = 20;
const KIND_BITS = 0o170000;

/** Reads a tree object: a mode, a space, a name, a zero and a hash, over and over. */
export function childrenIn(content: Buffer): Child[] {
  const text = content.toString("latin1");
  const header = /([0-7]{1,7}) ([^\0]+)\0/y;
  const children: Child[] = [];
  for (let at = 0; at < text.length; at = header.lastIndex + HASH_BYTES) {
    header.lastIndex = at;
    const [, mode, name] = header.exec(text) ?? [];
    const end = header.lastIndex + HASH_BYTES;
    if (!mode || !name || end > text.length) throw new GitError("a tree object is malformed");
    children.push({ name, mode: usualMode(mode), hash: content.toString("hex", header.lastIndex, end) });
  }
  return children;
}

/** Old repositories hold modes such as 100664. These are the rules by which git reads them. */
function usualMode(octal: string): string {
  const bits = Number.parseInt(octal, 8);
  const kind = bits & KIND_BITS;
  if (kind === 0o100000) return bits & 0o100 ? MODES.executable : MODES.file;
  if (kind === 0o040000) return MODES.folder;
  return kind === 0o120000 ? MODES.link : MODES.submodule;
}

export function entryOf(prefix: string, { name, mode, hash }: Child): TreeEntry {
  const key = prefix + name;
  return { key, path: NOT_ASCII.test(key) ? Buffer.from(key, "latin1").toString() : key, mode, hash };
}

export function canBeWritten({ key, mode }: TreeEntry, name: string): boolean {
  if (mode === MODES.link && /(?:^|\/)\.gitmodules(?:\/|$)/i.test(key)) return false;
  return key.length <= MAX_PATH_BYTES && name.length <= MAX_NAME_BYTES && !UNSAFE_NAME.test(name);
}
