import type { Captured } from "../contract.ts";

/** The first bytes of a stream. They are copied, so that a million tiny writes cost no more than one large one. */
export class Capture {
  #bytes = Buffer.alloc(0);
  #length = 0;
  #cut = false;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Returns what did not fit. */
  add(chunk: Buffer): Buffer {
    const taken = Math.min(chunk.length, this.#limit - this.#length);
    if (this.#length + taken > this.#bytes.length) {
      this.#bytes = Buffer.concat([this.#bytes], Math.min(this.#limit, 2 * (this.#length + taken)));
    }
    this.#length += chunk.copy(this.#bytes, this.#length, 0, taken);
    this.#cut ||= taken < chunk.length;
    return chunk.subarray(taken);
  }

  result(): Captured {
    return { bytes: this.#bytes.subarray(0, this.#length), cut: this.#cut };
  }
}

/** The start and the end of a stream: the one tells what ran, the other how it went. */
export class Log {
  readonly #half: number;
  readonly #start: Capture;
  #ring: Buffer | undefined;
  #overflow = 0;

  constructor(limit: number) {
    this.#half = Math.max(1, Math.floor(limit / 2));
    this.#start = new Capture(this.#half);
  }

  add(chunk: Buffer): void {
    let rest = this.#start.add(chunk);
    while (rest.length > 0) {
      this.#ring ??= Buffer.alloc(this.#half);
      const copied = rest.copy(this.#ring, this.#overflow % this.#half);
      this.#overflow += copied;
      rest = rest.subarray(copied);
    }
  }

  result(): Buffer {
    const start = this.#start.result().bytes;
    if (!this.#ring) return start;
    if (this.#overflow <= this.#half) return Buffer.concat([start, this.#ring.subarray(0, this.#overflow)]);
    const seam = this.#overflow % this.#half;
    const note = Buffer.from(`\n[veto: ${this.#overflow - this.#half} bytes cut here; see limits.log_mb]\n`);
    return Buffer.concat([start, note, this.#ring.subarray(seam), this.#ring.subarray(0, seam)]);
  }
}
