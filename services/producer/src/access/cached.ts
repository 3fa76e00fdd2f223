import { LRUCache } from "lru-cache";

/** How long another producer may go on with a token or a tenant's settings that have just been changed. */
const FRESH_MS = 2000;
const MOST_ENTRIES = 10_000;

/** Remembers an answer for a moment, so that a request costs no read. */
export class Cached<Value> {
  readonly #answers: LRUCache<string, Promise<Value>>;

  constructor(read: (name: string) => Promise<Value>, ttl = FRESH_MS) {
    const memoMethod = (name: string): Promise<Value> =>
      read(name).catch((error: unknown) => {
        this.forget(name);
        throw error;
      });
    this.#answers = new LRUCache({ max: MOST_ENTRIES, ttl, memoMethod });
  }

  get(name: string): Promise<Value> {
    return this.#answers.memo(name);
  }

  forget(name: string): void {
    this.#answers.delete(name);
  }
}
