const BUCKETS = 2 ** 18;
const IS_IN_WORD = Uint8Array.from({ length: 256 }, (_, byte) => Number(/\w/.test(String.fromCharCode(byte))));

function forEachWord(bytes: Uint8Array, visit: (bucket: number) => void): void {
  let hash: number | undefined;
  for (let at = 0; at <= bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (IS_IN_WORD[byte]) hash = (Math.imul(hash ?? 0, 31) + byte) | 0;
    else if (hash !== undefined) {
      visit(hash & (BUCKETS - 1));
      hash = undefined;
    }
  }
}

/** Which files hold which words. It keeps only hashes, so an answer may name a few files too many. */
export class WordIndex {
  readonly #paths: string[] = [];
  readonly #buckets = new Array<number[] | undefined>(BUCKETS);

  add(path: string, bytes: Uint8Array): void {
    const file = this.#paths.push(path) - 1;
    forEachWord(bytes, (bucket) => {
      const files = this.#buckets[bucket];
      if (!files) this.#buckets[bucket] = [file];
      else if (files.at(-1) !== file) files.push(file);
    });
  }

  /** The files that hold the rarest word of this phrase. */
  candidatesFor(phrase: string): string[] {
    let rarest: number[] | undefined;
    forEachWord(Buffer.from(phrase), (bucket) => {
      const files = this.#buckets[bucket] ?? [];
      if (!rarest || files.length < rarest.length) rarest = files;
    });
    return rarest?.flatMap((file) => this.#paths[file] ?? []) ?? this.#paths;
  }
}
