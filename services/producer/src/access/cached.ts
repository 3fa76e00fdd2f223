import { LRUCache } from "lru-cache";

/** How long another producer may go on with a token or a tenant's settings that have just been changed. */
const FRESH_MS = 2000;
const MOST_ENTRIES = 10_000;

/** Remembers an answer for a moment, so that a request costs no read. */
export class Cached<Value> {
  readonly #answers: LRUCache<string, Promise<Value>>;
  readonly #read: (name: string) => Promise<Value>;

  constructor(read: (name: string) => Promise<Value>, ttl = FRESH_MS) {
    this.#answers = new LRUCache({ max: MOST_ENTRIES, ttl });
    this.#read = read;
  }

  /** `read` is for an answer that takes more than its name to find. */
  get(name: string, read = this.#read): Promise<Value> {
    const known = this.#answers.get(name);
    if (known) return known;
    const answer = read(name);
    this.#answers.set(name, answer);
    answer.catch(() => this.forget(name));
    return answer;
  }

  forget(name: string): void {
    this.#answers.delete(name);
  }
}
