import { createHash } from "node:crypto";
import type { Folder, TreeEntry } from "./folder.ts";

/** The layout of version 2, from gitformat-index(5). */
const VERSION = 2;
const HEADER_BYTES = 12;
const AT = { mode: 24, hash: 40, nameLength: 60, name: 62 };

interface Records {
  count: number;
  /** One byte to a character. Unlike buffers, joined strings share their parts, however deep the folders go. */
  text: string;
}

/** Trees share the folders that they have in common, so only those that a change touched are encoded for it. */
const encoded = new WeakMap<Folder, Records>();

/** The index that `git read-tree` would write, for a tree with no unsafe paths. */
export function indexOf(tree: Folder): Buffer {
  const { count, text } = recordsOf(tree);
  const body = Buffer.alloc(HEADER_BYTES + text.length);
  body.write("DIRC");
  body.writeUInt32BE(VERSION, 4);
  body.writeUInt32BE(count, 8);
  body.write(text, HEADER_BYTES, "latin1");
  return Buffer.concat([body, createHash("sha1").update(body).digest()]);
}

function recordsOf(folder: Folder): Records {
  const known = encoded.get(folder);
  if (known) return known;
  const records = { count: 0, text: "" };
  for (const entry of [...folder.entries.values()].sort((a, b) => (sortKeyOf(a) < sortKeyOf(b) ? -1 : 1))) {
    const { count, text } = entry.folder ? recordsOf(entry.folder) : { count: 1, text: recordOf(entry) };
    records.count += count;
    records.text += text;
  }
  encoded.set(folder, records);
  return records;
}

function sortKeyOf({ key, folder }: TreeEntry): string {
  return folder ? `${key}/` : key;
}

/** Times and sizes stay zero, which tells git to look at the file. Zeros end the name, up to a multiple of eight. */
function recordOf({ key, mode, hash }: TreeEntry): string {
  const record = Buffer.alloc(8 * Math.ceil((AT.name + key.length + 1) / 8));
  record.writeUInt32BE(Number.parseInt(mode, 8), AT.mode);
  record.write(hash, AT.hash, "hex");
  record.writeUInt16BE(key.length, AT.nameLength);
  record.write(key, AT.name, "latin1");
  return record.toString("latin1");
}
