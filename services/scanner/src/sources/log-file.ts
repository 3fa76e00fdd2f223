import { createHash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import type { Position } from "./lines.ts";

/** A place in a log, known by the bytes around it and not by a name or an inode, so it survives any kind of rotation. */
export const checkpointSchema = z.object({
  first_line: z.string(),
  before: z.string(),
  offset: z.int(),
  line: z.int(),
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

const SAMPLE_BYTES = 4096;
const CHUNK_BYTES = 64 * 1024;

const hashOf = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("base64url");

/** An open log, plain or gzipped. Offsets count the bytes of its text. */
export class LogFile {
  readonly #handle: FileHandle;
  readonly #gzipped: boolean;
  /** A pipe, such as a shell's `<(…)`, can be read only once and has no places. */
  readonly seekable: boolean;

  private constructor(handle: FileHandle, gzipped: boolean, seekable: boolean) {
    this.#handle = handle;
    this.#gzipped = gzipped;
    this.seekable = seekable;
  }

  static async using<Value>(path: string, work: (file: LogFile) => Promise<Value>): Promise<Value> {
    const handle = await open(path);
    try {
      return await work(new LogFile(handle, /\.gz$/i.test(path), (await handle.stat()).isFile()));
    } finally {
      await handle.close();
    }
  }

  async *from(offset: number): AsyncGenerator<Buffer> {
    if (!this.#gzipped) return yield* this.#stored(offset);
    let skip = offset;
    // An error in either stream ends the loop below with it.
    for await (const chunk of pipeline(Readable.from(this.#stored(0)), createGunzip(), () => {})) {
      if (skip < chunk.length) yield chunk.subarray(skip);
      skip = Math.max(0, skip - chunk.length);
    }
  }

  async checkpointAt({ offset, line }: Position): Promise<Checkpoint> {
    return { first_line: await this.#firstLine(), before: await this.#before(offset), offset, line };
  }

  /** The furthest of the checkpoints that lie in this file. */
  async furthestOf(checkpoints: readonly Checkpoint[]): Promise<Checkpoint | undefined> {
    const firstLine = await this.#firstLine();
    const likely = checkpoints.filter(({ first_line }) => first_line === firstLine).sort((a, b) => b.offset - a.offset);
    for (const checkpoint of likely)
      if (checkpoint.before === (await this.#before(checkpoint.offset))) return checkpoint;
    return undefined;
  }

  async #firstLine(): Promise<string> {
    const start = await this.#sample(0, SAMPLE_BYTES);
    const end = start.indexOf(10);
    return hashOf(Buffer.from(start.toString("latin1", 0, end === -1 ? undefined : end).trimEnd()));
  }

  async #before(offset: number): Promise<string> {
    return hashOf(await this.#sample(Math.max(0, offset - SAMPLE_BYTES), offset));
  }

  async #sample(start: number, end: number): Promise<Buffer> {
    let bytes = Buffer.alloc(0);
    for await (const chunk of this.from(start)) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length >= end - start) break;
    }
    return bytes.subarray(0, end - start);
  }

  async *#stored(start: number): AsyncGenerator<Buffer> {
    for (let at = start; ; ) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      const { bytesRead } = await this.#handle.read(buffer, 0, CHUNK_BYTES, this.seekable ? at : null);
      if (bytesRead === 0) return;
      at += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
}
