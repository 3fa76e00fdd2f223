import { randomUUID } from "node:crypto";
import { type FileHandle, mkdir, open, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { errnoOf, LIMITS, messageOf } from "@veto/core";
import { Refusal } from "./problem.ts";

const IN_MEMORY_BYTES = 512 * 1024;

/** Receives blobs. A large one goes to disk while it arrives, so that a client who stalls holds little memory. */
export class Uploads {
  readonly #folder: string;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(dataFolder: string) {
    this.#folder = join(dataFolder, "uploads");
  }

  /** Calls `keep` with the whole body. Large bodies take turns. */
  async receive<Result>(body: Readable, keep: (bytes: Buffer) => Promise<Result>): Promise<Result> {
    const chunks: Buffer[] = [];
    let size = 0;
    let file: FileHandle | undefined;
    try {
      for await (const chunk of body.iterator({ destroyOnReturn: false })) {
        size += chunk.length;
        assertWithinLimit(size);
        chunks.push(chunk);
        if (size <= IN_MEMORY_BYTES) continue;
        file ??= await this.#openNameless().catch(noRoom);
        await file.appendFile(Buffer.concat(chunks.splice(0))).catch(noRoom);
      }
      const spooled = file;
      if (!spooled) return await keep(Buffer.concat(chunks));
      const kept = this.#turn.then(async () => keep((await spooled.read(Buffer.alloc(size), 0, size, 0)).buffer));
      this.#turn = kept.catch(() => undefined);
      return await kept;
    } catch (error) {
      throw errnoOf(error) === "ECONNRESET" ? new Refusal(400, "the body was cut short") : error;
    } finally {
      await file?.close();
    }
  }

  /** With no name, the file goes with this process, however that ends. */
  async #openNameless(): Promise<FileHandle> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    const path = join(this.#folder, randomUUID());
    const file = await open(path, "wx+", 0o600);
    await rm(path);
    return file;
  }
}

export function assertWithinLimit(bytes: number): void {
  if (bytes <= LIMITS.blobBytes) return;
  throw new Refusal(413, `the body is larger than ${LIMITS.blobBytes / 2 ** 20} MB`, { connection: "close" });
}

function noRoom(error: unknown): never {
  const headers = { "retry-after": "1", connection: "close" };
  throw new Refusal(503, `the producer cannot hold an upload in VETO_DATA: ${messageOf(error)}`, headers);
}
