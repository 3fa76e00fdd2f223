import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/** The same seed gives the same choices. */
export class Dice {
  readonly #generator: ReturnType<typeof xoroshiro128plus>;

  constructor(seed: number) {
    this.#generator = xoroshiro128plus(seed);
  }

  between(from: number, to: number): number {
    return uniformInt(this.#generator, from, Math.max(from, to));
  }

  /** True once in so many times. */
  oneIn(times: number): boolean {
    return this.between(1, times) === 1;
  }

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[this.between(0, items.length - 1)];
  }

  /** What one of the makers gives. Those that give nothing are passed over. */
  firstOf<Made>(makers: (() => Made | undefined)[]): Made | undefined {
    for (let tries = 0; tries < 2 * makers.length; tries++) {
      const made = this.pick(makers)?.();
      if (made !== undefined) return made;
    }
    return undefined;
  }
}
