/** Room for a million signatures with little probing, in 24 MB. */
const SLOTS = 1_500_007;
const PROBES = 16;
const [CHECK, COUNT, ORIGINS, WIDTH] = [0, 1, 2, 4];

export interface Trace {
  count: number;
  origins: number[];
}

/**
 * A count and two origins for each signature that the tally has no room for. So a fault that recurs a few times
 * among a million that do not is still noticed. When this is full as well, the rarest neighbour is forgotten.
 */
export class Overflow {
  readonly #cells = new Uint32Array(SLOTS * WIDTH);

  get(id: string): Trace | undefined {
    const at = this.#slotFor(id);
    const count = this.#cells[at + COUNT];
    if (!count || this.#cells[at + CHECK] !== checkOf(id)) return undefined;
    return { count, origins: [...this.#cells.subarray(at + ORIGINS, at + WIDTH)].filter(Boolean) };
  }

  set(id: string, { count, origins: [first = 0, second = 0] }: Trace): void {
    this.#cells.set([checkOf(id), count, first, second], this.#slotFor(id));
  }

  #slotFor(id: string): number {
    const [home, check] = [Number.parseInt(id.slice(8), 16), checkOf(id)];
    let [rarest, fewest] = [0, Number.POSITIVE_INFINITY];
    for (let probe = 0; probe < PROBES; probe++) {
      const at = ((home + probe * probe) % SLOTS) * WIDTH;
      const count = this.#cells[at + COUNT] ?? 0;
      if (count === 0 || this.#cells[at + CHECK] === check) return at;
      if (count < fewest) [rarest, fewest] = [at, count];
    }
    return rarest;
  }
}

function checkOf(id: string): number {
  return Number.parseInt(id.slice(0, 8), 16);
}
