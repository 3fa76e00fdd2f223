import { EventEmitter, once } from "node:events";
import type { EventPage } from "@veto/core";
import { type Fleet, onBroadcast, type Part, readEvents } from "@veto/fleet";

/** Reads a tenant's events, and waits for the next one if there is none yet. */
export class EventPages implements Part {
  readonly #fleet: Fleet;
  readonly #notices = new EventEmitter().setMaxListeners(0);
  readonly #subscription: Part;
  #stopped = false;

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#subscription = onBroadcast(fleet.connection, "finished", (finished) => this.#wake(finished?.tenant));
  }

  /** Waits until `signal` aborts. */
  async after(tenant: string, cursor: string, limit: number, signal: AbortSignal): Promise<EventPage> {
    const { redis, service } = this.#fleet;
    const answered = new AbortController();
    const waiting = { signal: AbortSignal.any([signal, answered.signal]) };
    try {
      for (;;) {
        // Listening starts before reading, or a notice could fall between the two.
        const notice = once(this.#notices, `tenant:${tenant}`, waiting).catch(() => undefined);
        const { entries, hasGap } = await service.monitor.during(["redis"], readEvents(redis, tenant, cursor, limit));
        if (entries.length > 0 || signal.aborted || this.#stopped) {
          const next_cursor = entries.at(-1)?.cursor ?? cursor;
          return { events: entries.map(({ event }) => event), next_cursor, ...(hasGap && { gap: true }) };
        }
        await notice;
      }
    } finally {
      answered.abort();
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#wake(undefined);
    await this.#subscription.stop();
  }

  #wake(tenant: string | undefined): void {
    const names = tenant === undefined ? this.#notices.eventNames() : [`tenant:${tenant}`];
    for (const name of names) if (name !== "error") this.#notices.emit(name);
  }
}
