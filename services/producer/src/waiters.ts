import { EventEmitter, once } from "node:events";
import type { ServerResponse } from "node:http";
import { LIMITS } from "@veto/core";
import { type Fleet, onBroadcast, type Part } from "@veto/fleet";

interface Wait {
  tenant: string;
  /** Without it, any event of the tenant is a reason to look. */
  review?: string;
  seconds: number;
  response: ServerResponse;
}

/** Wakes the requests that wait for a review or an event. */
export class Waiters implements Part {
  readonly #notices = new EventEmitter().setMaxListeners(0);
  readonly #subscriptions: Part[];
  #stopped = false;

  constructor({ connection }: Fleet) {
    this.#subscriptions = (["finished", "audited"] as const).map((channel) =>
      onBroadcast(connection, channel, (news) => this.#wake(news)),
    );
  }

  /** Looks at once and after each notice, until it sees enough, the time is up or the client has gone. */
  async until<Seen>(wait: Wait, look: () => Promise<Seen>, isEnough: (seen: Seen) => boolean): Promise<Seen> {
    if (wait.seconds === 0) return look();
    const ended = new AbortController();
    const end = (): void => ended.abort();
    const timer = setTimeout(end, Math.min(wait.seconds, LIMITS.waitSeconds) * 1000).unref();
    wait.response.once("close", end);
    try {
      for (;;) {
        // Listening starts before looking, or a notice could fall between the two.
        const notice = once(this.#notices, topic(wait.tenant, wait.review), { signal: ended.signal }).catch(
          () => undefined,
        );
        const seen = await look();
        if (isEnough(seen) || ended.signal.aborted || this.#stopped) return seen;
        await notice;
      }
    } finally {
      clearTimeout(timer);
      end();
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#wake(undefined);
    await Promise.all(this.#subscriptions.map((subscription) => subscription.stop()));
  }

  #wake(news: { tenant: string; ids?: string[] } | undefined): void {
    const topics = news && ["", ...(news.ids ?? [])].map((id) => topic(news.tenant, id));
    for (const name of topics ?? this.#notices.eventNames()) if (name !== "error") this.#notices.emit(name);
  }
}

function topic(tenant: string, review = ""): string {
  return `${tenant}:${review}`;
}
