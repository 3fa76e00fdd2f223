import { StringDecoder } from "node:string_decoder";

/** Output that has yet to be sent. Past `limit` bytes the oldest is dropped, and a note stands in its place. */
export class PendingOutput {
  bytes = 0;
  #chunks: Buffer[] = [];
  #dropped = 0;
  readonly #limit: number;
  readonly #decoder = new StringDecoder();

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.bytes += chunk.length;
    if (this.bytes > 2 * this.#limit) this.#trim();
  }

  /** A character whose last bytes have not arrived waits for the next call. */
  take(): string {
    const kept = this.#trim();
    const note = this.#dropped > 0 ? `\n[veto: ${this.#dropped} bytes are left out of the live log]\n` : "";
    [this.#chunks, this.bytes, this.#dropped] = [[], 0, 0];
    return note + this.#decoder.write(kept);
  }

  #trim(): Buffer {
    const kept = Buffer.concat(this.#chunks).subarray(-this.#limit);
    this.#dropped += this.bytes - kept.length;
    [this.#chunks, this.bytes] = [[kept], kept.length];
    return kept;
  }
}
