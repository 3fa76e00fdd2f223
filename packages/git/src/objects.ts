import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import type { Mirror } from "./mirror.ts";
import { GitError } from "./run.ts";

export interface GitObject {
  hash: string;
  type: string;
  content: Buffer;
}

export interface LooseObject extends GitObject {
  /** The bytes of its file. */
  deflated: Buffer;
}

export interface ObjectInfo {
  hash: string;
  type: string;
  size: number;
}

const SMALL_BYTES = 2 ** 18;
/** For more objects than this, one git process is the quicker way. */
const FEW = 16;

/** Reads objects with one git process, and confirms that each is what its hash says. Undefined for an absent one. */
export async function readObjects(
  mirror: Mirror,
  names: readonly string[],
  maxBytes?: number,
): Promise<(GitObject | undefined)[]> {
  if (names.length === 0) return [];
  const output = await mirror.git(["cat-file", "--batch", "--buffer"], { input: `${names.join("\n")}\n`, maxBytes });
  let at = 0;
  return names.map(() => {
    const headerEnd = output.indexOf("\n", at);
    const info = infoIn(output.toString("latin1", at, headerEnd));
    at = headerEnd + 1;
    if (!info) return undefined;
    const { hash, type, size } = info;
    const content = output.subarray(at, at + size);
    at += size + 1;
    return confirmed({ hash, type, content });
  });
}

/**
 * A small object that a fetch left unpacked, as it does with those of a small change. Reading it here takes a
 * hundredth of the time that starting git does. Undefined means only that git has to be asked.
 */
export function readLoose({ objectsFolder }: { objectsFolder: string }, hash: string): LooseObject | undefined {
  try {
    const path = join(objectsFolder, hash.slice(0, 2), hash.slice(2));
    const status = statSync(path, { throwIfNoEntry: false });
    if (!status?.isFile() || status.size > SMALL_BYTES) return undefined;
    const deflated = readFileSync(path);
    const bytes = inflateSync(deflated, { maxOutputLength: SMALL_BYTES });
    const type = bytes.toString("latin1", 0, bytes.indexOf(" "));
    return { ...confirmed({ hash, type, content: bytes.subarray(bytes.indexOf(0) + 1) }), deflated };
  } catch {
    return undefined;
  }
}

/** All of these objects, if they are few and each can be read without git. */
export function readFewLoose(mirror: Mirror, hashes: readonly string[]): GitObject[] | undefined {
  if (hashes.length > FEW) return undefined;
  const objects = hashes.flatMap((hash) => readLoose(mirror, hash) ?? []);
  return objects.length === hashes.length ? objects : undefined;
}

function confirmed(object: GitObject): GitObject {
  const { hash, type, content } = object;
  if (createHash("sha1").update(`${type} ${content.length}\0`).update(content).digest("hex") === hash) return object;
  throw new GitError(`the mirror's copy of ${hash} is corrupt`);
}

/** The contents of blobs that a tree in the mirror names. Throws GitError if one is absent. */
export async function readBlobs(mirror: Mirror, hashes: readonly string[], maxBytes?: number): Promise<Buffer[]> {
  const loose = maxBytes === undefined ? readFewLoose(mirror, hashes) : undefined;
  return (loose ?? (await readObjects(mirror, hashes, maxBytes))).map((object, index) => {
    if (!object) throw new GitError(`the mirror has lost ${hashes[index]}`);
    return object.content;
  });
}

/** The same few small files, such as a policy, are read for every review of a repository. */
const smallBlobs = new LRUCache<string, Buffer>({
  maxSize: 2 ** 23,
  maxEntrySize: SMALL_BYTES,
  sizeCalculation: ({ length }) => length + 1024,
});

export async function readBlob(mirror: Mirror, hash: string, maxBytes?: number): Promise<Buffer> {
  const name = `${mirror.folder}\0${hash}`;
  const content = smallBlobs.get(name) ?? Buffer.concat(await readBlobs(mirror, [hash], maxBytes));
  smallBlobs.set(name, content);
  return content;
}

/** The type and size of those objects that are there. */
export async function describeObjects(mirror: Mirror, hashes: readonly string[]): Promise<ObjectInfo[]> {
  const loose = readFewLoose(mirror, hashes);
  if (loose) return loose.map(({ hash, type, content }) => ({ hash, type, size: content.length }));
  const output = await mirror.git(["cat-file", "--batch-check", "--buffer"], { input: `${hashes.join("\n")}\n` });
  return output
    .toString()
    .split("\n")
    .flatMap((line) => infoIn(line) ?? []);
}

function infoIn(header: string): ObjectInfo | undefined {
  const [, hash, type, size] = /^([0-9a-f]{40}) (\w+) (\d+)$/.exec(header) ?? [];
  return hash && type ? { hash, type, size: Number(size) } : undefined;
}
