import { EventEmitter, once } from "node:events";

/** How long a free slot is kept for a queue that was turned away, whose job another worker may have taken since. */
const TURN_MS = 250;

export interface Slot {
  /** Lets other work have the slot while this job only waits. */
  lend(): void;
  /** Resolves once the job has a slot again. It goes before any new job. */
  reclaim(signal: AbortSignal): Promise<void>;
  release(): void;
}

/** The jobs that a process may work on at once, from however many queues. It emits `change`. */
export class Slots extends EventEmitter<{ change: [] }> {
  readonly size: number;
  #busy = 0;
  #reclaiming = 0;
  /** The queues that had a job when no slot was free, the earliest first. */
  readonly #turnedAway = new Set<string>();
  #turn: NodeJS.Timeout | undefined;

  constructor(size: number) {
    super();
    this.size = size;
    this.setMaxListeners(0);
  }

  get busy(): number {
    return this.#busy;
  }

  freeFor(queue: string): number {
    const [next = queue] = this.#turnedAway;
    return Math.max(0, this.size - this.#busy - this.#reclaiming - (next === queue ? 0 : 1));
  }

  take(queue: string): Slot | undefined {
    if (this.freeFor(queue) === 0) {
      this.#turnedAway.add(queue);
      this.#add(0);
      return undefined;
    }
    if (this.#turnedAway.delete(queue)) this.#endTurn();
    this.#add(1);
    let isHeld = true;
    const release = (): void => {
      if (isHeld) this.#add(-1);
      isHeld = false;
    };
    const reclaim = async (signal: AbortSignal): Promise<void> => {
      if (isHeld) return;
      this.#reclaiming += 1;
      try {
        while (this.#busy >= this.size) await once(this, "change", { signal });
        isHeld = true;
      } finally {
        this.#reclaiming -= 1;
        this.#add(isHeld ? 1 : 0);
      }
    };
    return { lend: release, reclaim, release };
  }

  #add(count: number): void {
    this.#busy += count;
    const [next] = this.#turnedAway;
    if (next === undefined || this.#busy >= this.size) this.#endTurn();
    else {
      this.#turn ??= setTimeout(() => {
        this.#turnedAway.delete(next);
        this.#endTurn();
        this.#add(0);
      }, TURN_MS).unref();
    }
    this.emit("change");
  }

  #endTurn(): void {
    clearTimeout(this.#turn);
    this.#turn = undefined;
  }
}
