import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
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
    if (createHash("sha1").update(`${type} ${size}\0`).update(content).digest("hex") !== hash) {
      throw new GitError(`the mirror's copy of ${hash} is corrupt`);
    }
    return { hash, type, content };
  });
}

/** The contents of blobs that a tree in the mirror names. Throws GitError if one is absent. */
export async function readBlobs(mirror: Mirror, hashes: readonly string[], maxBytes?: number): Promise<Buffer[]> {
  return (await readObjects(mirror, hashes, maxBytes)).map((object, index) => {
    if (!object) throw new GitError(`the mirror has lost ${hashes[index]}`);
    return object.content;
  });
}

/** The same few small files, such as a policy, are read for every review of a repository. */
const smallBlobs = new LRUCache<string, Buffer>({
  maxSize: 2 ** 23,
  maxEntrySize: 2 ** 18,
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
