import type { Observation } from "../observation.ts";
import { addTo, bestFirst, type Group, idOf, newGroup, originHash } from "./group.ts";
import { Overflow } from "./overflow.ts";

export const MAX_GROUPS = 4000;

/** Groups observations by signature, in bounded memory. */
export class Tally {
  readonly #groups: Map<string, Group>;
  readonly #nowMs = Date.now();
  #overflow: Overflow | undefined;
  /** A newcomer must do better than the best that was last turned out, or noise would keep the tally churning. */
  #bar = { origins: 1, count: 1 };

  constructor(groups: readonly Group[] = []) {
    this.#groups = new Map(groups.map((group) => [group.id, group]));
  }

  /** Whether there were more signatures than are kept in full. */
  get overflowed(): boolean {
    return this.#overflow !== undefined;
  }

  add(observation: Observation): void {
    const id = idOf(observation);
    const group = this.#groups.get(id) ?? this.#admit(id, observation);
    if (group) addTo(group, observation, this.#nowMs);
  }

  /** Best first. */
  groups(): Group[] {
    return [...this.#groups.values()].sort(bestFirst);
  }

  /** What to hand to the next cycle. It leaves room, so that a new fault is kept from its first sighting. */
  worthKeeping(): Group[] {
    return this.#byWorth().slice(0, MAX_GROUPS / 2);
  }

  #admit(id: string, observation: Observation): Group | undefined {
    if (this.#groups.size >= MAX_GROUPS) this.#overflow ??= new Overflow();
    const before = this.#overflow?.get(id) ?? { count: 0, origins: [] };
    if (this.#overflow) {
      const origins = [...new Set([...before.origins, ...observation.origins.map(originHash)])];
      const count = before.count + observation.count;
      // The overflow cannot count origins beyond two, so a third always earns a place.
      if (origins.length <= 2 && (origins.length - this.#bar.origins || count - this.#bar.count) <= 0) {
        this.#overflow.set(id, { count, origins });
        return undefined;
      }
      if (this.#groups.size >= MAX_GROUPS) this.#turnOutWeakest(this.#overflow);
    }
    const group = newGroup(id, observation, before.count, before.origins);
    this.#groups.set(id, group);
    return group;
  }

  #turnOutWeakest(overflow: Overflow): void {
    const weakest = this.#byWorth().slice(MAX_GROUPS * 0.75);
    for (const group of weakest) {
      this.#groups.delete(group.id);
      overflow.set(group.id, group);
    }
    const [best] = weakest;
    if (best) this.#bar = { origins: Math.min(2, best.origins.length), count: best.count };
  }

  #byWorth(): Group[] {
    return [...this.#groups.values()].sort((a, b) => Number(!a.filed) - Number(!b.filed) || bestFirst(a, b));
  }
}
