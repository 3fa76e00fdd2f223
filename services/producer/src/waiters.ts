import type { ReviewStatus } from "@veto/core";
import { type Fleet, type Part, refOf, subscribe } from "@veto/fleet";

/** Wakes the requests that wait for a review, when a finalizer says that it is done. */
export class Waiters implements Part {
  readonly #waiting = new Map<string, Set<() => void>>();
  readonly #subscription: Part;
  #stopped = false;

  constructor({ connection }: Fleet) {
    this.#subscription = subscribe(connection, "done", (refs) => this.#wake(refs));
  }

  /** Calls `look` at once and after each notice, until the review is done or `signal` aborts. Returns what it saw last. */
  async untilDone(
    { tenant, id, signal }: { tenant: string; id: string; signal: AbortSignal },
    look: () => Promise<ReviewStatus>,
  ): Promise<ReviewStatus> {
    const ref = refOf(tenant, id);
    let resolveNotice = (): void => undefined;
    const wake = (): void => resolveNotice();
    const group = this.#waiting.get(ref) ?? new Set();
    this.#waiting.set(ref, group.add(wake));
    signal.addEventListener("abort", wake);
    try {
      for (;;) {
        // Listening starts before looking, or a notice could fall between the two.
        const notice = new Promise<void>((resolve) => {
          resolveNotice = resolve;
        });
        const seen = await look();
        if (seen.state === "done" || signal.aborted || this.#stopped) return seen;
        await notice;
      }
    } finally {
      signal.removeEventListener("abort", wake);
      group.delete(wake);
      if (group.size === 0) this.#waiting.delete(ref);
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#wake(undefined);
    await this.#subscription.stop();
  }

  #wake(refs: string[] | undefined): void {
    for (const ref of refs ?? this.#waiting.keys()) for (const wake of this.#waiting.get(ref) ?? []) wake();
  }
}
