import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { digestSchema, sha256 } from "@veto/core";
import type { OpenBlob, StoredBlobs } from "./contract.ts";
import type { Objects } from "./driver.ts";
import { DamageError, StoreError } from "./errors.ts";

/** What a reader who stalls keeps in memory. */
const PIECE_BYTES = 512 * 1024;

export function blobsIn(objects: Objects, folder: string): StoredBlobs {
  const pathOf = (digest: string): string => `${folder}/${digest.slice("sha256:".length)}`;
  const isDigest = (digest: string): boolean => digestSchema.safeParse(digest).success;
  const damage = (digest: string): DamageError =>
    new DamageError(`${pathOf(digest)} is damaged in the store: its bytes do not have that digest`);

  const get: StoredBlobs["get"] = async (digest) => {
    const bytes = isDigest(digest) ? await objects.get(pathOf(digest)) : undefined;
    if (!bytes || sha256(bytes) === digest) return bytes;
    throw damage(digest);
  };

  /** Each piece is a read of its own, so that a reader who stalls holds no file and none of the connections to S3. */
  async function* piecesOf(digest: string, bytes: number): AsyncGenerator<Buffer> {
    const hash = createHash("sha256");
    for (let start = 0; start < bytes; start += PIECE_BYTES) {
      const piece = await objects.range(pathOf(digest), start, Math.min(PIECE_BYTES, bytes - start));
      if (!piece) throw new StoreError(`${pathOf(digest)} was removed while it was read`);
      hash.update(piece);
      if (start + PIECE_BYTES >= bytes && `sha256:${hash.digest("hex")}` !== digest) throw damage(digest);
      yield piece;
    }
  }

  return {
    get,
    async put(bytes) {
      const digest = sha256(bytes);
      // Writing over an equal blob renews it for retention, and repairs it if it was damaged.
      await objects.put(pathOf(digest), bytes);
      return digest;
    },
    async open(digest): Promise<OpenBlob | undefined> {
      const entry = isDigest(digest) ? await objects.stat(pathOf(digest)) : undefined;
      if (!entry) return undefined;
      if (entry.bytes === 0) await get(digest);
      const content = Readable.from(piecesOf(digest, entry.bytes), { objectMode: false });
      return { bytes: entry.bytes, content };
    },
    touch: async (digest) => isDigest(digest) && objects.touch(pathOf(digest)),
  };
}
