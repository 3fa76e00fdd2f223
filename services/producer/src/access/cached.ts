/** How long another producer may go on with a token or a tenant's settings that have just been changed. */
const FRESH_MS = 2000;
const MOST_ENTRIES = 10_000;

/** Remembers what the store said for a moment, so that a request costs no read. */
export class Cached<Value> {
  readonly #entries = new Map<string, { value: Value; until: number }>();
  readonly #read: (name: string) => Promise<Value>;

  constructor(read: (name: string) => Promise<Value>) {
    this.#read = read;
  }

  async get(name: string): Promise<Value> {
    const known = this.#entries.get(name);
    const askedAt = performance.now();
    if (known && askedAt < known.until) return known.value;
    const value = await this.#read(name);
    // A write that finished meanwhile is newer than what was read.
    if (this.#entries.get(name) === known) this.set(name, value, askedAt);
    return this.#entries.get(name)?.value ?? value;
  }

  set(name: string, value: Value, at = performance.now()): void {
    if (this.#entries.size >= MOST_ENTRIES) this.#entries.clear();
    this.#entries.set(name, { value, until: at + FRESH_MS });
  }
}
