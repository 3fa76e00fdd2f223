import { StringDecoder } from "node:string_decoder";

const HEAD = 1000;
const TAIL = 3000;

/** A stream's text as mac records it: its first and last code points, and how many lay between. */
export class Clip {
  readonly #decoder = new StringDecoder();
  #kept: string[] = [];
  #omitted = 0;

  add(chunk: Buffer): void {
    this.#append(this.#decoder.write(chunk));
  }

  end(): string {
    this.#append(this.#decoder.end());
    const gap = this.#omitted > 0 ? `\n… [${this.#omitted} chars omitted] …\n` : "";
    return this.#kept.toSpliced(HEAD, 0, gap).join("");
  }

  #append(text: string): void {
    this.#kept = this.#kept.concat([...text]);
    this.#omitted += this.#kept.splice(HEAD, Math.max(0, this.#kept.length - HEAD - TAIL)).length;
  }
}
