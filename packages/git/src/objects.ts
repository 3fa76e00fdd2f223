import { createHash } from "node:crypto";
import type { Mirror } from "./mirror.ts";
import { GitError } from "./run.ts";

export interface GitObject {
  hash: string;
  type: string;
  content: Buffer;
}

export interface ObjectInfo {
  hash: string;
  type: string;
  size: number;
}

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

function confirmed(object: GitObject): GitObject {
  const { hash, type, content } = object;
  if (createHash("sha1").update(`${type} ${content.length}\0`).update(content).digest("hex") === hash) return object;
  throw new GitError(`the mirror's copy of ${hash} is corrupt`);
}

/** The contents of blobs that a tree in the mirror names. Throws GitError if one is absent. */
export async function readBlobs(mirror: Mirror, hashes: readonly string[], maxBytes?: number): Promise<Buffer[]> {
  return (await readObjects(mirror, hashes, maxBytes)).map((object, index) => {
    if (!object) throw new GitError(`the mirror has lost ${hashes[index]}`);
    return object.content;
  });
}

export async function readBlob(mirror: Mirror, hash: string, maxBytes?: number): Promise<Buffer> {
  return Buffer.concat(await readBlobs(mirror, [hash], maxBytes));
}

/** The type and size of those objects that are there. */
export async function describeObjects(mirror: Mirror, hashes: readonly string[]): Promise<ObjectInfo[]> {
  if (hashes.length === 0) return [];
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
