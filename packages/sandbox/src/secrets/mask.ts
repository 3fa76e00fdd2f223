import { linesOf, spansIn, spellingsOf } from "./spellings.ts";

const MASK = Buffer.from("***");

/** Hides secrets in one stream, however it is cut into chunks. It holds back only what could be the start of one. */
export class Mask {
  readonly #spellings: Buffer[];
  #held: Buffer = Buffer.alloc(0);
  /** How many of the held bytes a mask that was already written stands for. */
  #covered = 0;

  constructor(secrets: readonly string[]) {
    this.#spellings = secrets.flatMap((value) => [...spellingsOf(value), ...linesOf(value)]);
  }

  /** Returns what is safe to show now. */
  add(chunk: Buffer): Buffer {
    const bytes = Buffer.concat([this.#held, chunk]);
    return this.#release(
      bytes,
      this.#spellings.reduce((end, spelling) => Math.min(end, startOfPart(bytes, spelling)), bytes.length),
    );
  }

  /** Returns the rest. */
  end(): Buffer {
    return this.#release(this.#held, this.#held.length);
  }

  #release(bytes: Buffer, until: number): Buffer {
    const parts: Buffer[] = [];
    let done = this.#covered;
    for (const [start, end] of spansIn(bytes, this.#spellings)) {
      if (start >= until) break;
      if (start >= done) parts.push(bytes.subarray(done, start), MASK);
      done = Math.max(done, end);
    }
    parts.push(bytes.subarray(done, until));
    this.#held = bytes.subarray(until);
    this.#covered = Math.max(0, done - until);
    return Buffer.concat(parts);
  }
}

/** Where `bytes` ends with the start of `spelling`, or its length if it does not. */
function startOfPart(bytes: Buffer, spelling: Buffer): number {
  const first = spelling.readUInt8(0);
  const earliest = Math.max(0, bytes.length - spelling.length + 1);
  for (let at = bytes.indexOf(first, earliest); at >= 0; at = bytes.indexOf(first, at + 1)) {
    if (spelling.compare(bytes, at, bytes.length, 0, bytes.length - at) === 0) return at;
  }
  return bytes.length;
}
