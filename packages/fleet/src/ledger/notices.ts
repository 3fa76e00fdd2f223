import type { Connection } from "../redis/connection.ts";
import type { Part } from "../service/index.ts";
import { PREFIX } from "./layout.ts";

/**
 * Tells of tasks that are done, or were cancelled while held. A notice is only a hint to look at the ledger, and
 * `undefined` says that any number may have been missed.
 */
export function subscribe(
  connection: Connection,
  channel: "done" | "cancelled",
  onNotice: (refs: string[] | undefined) => void,
): Part {
  const subscriber = connection.open({ autoResubscribe: false });
  subscriber.on("message", (_channel, refs: string) => onNotice(refs.split(" ")));
  subscriber.on("ready", () => {
    // If this fails the link is down, and the next "ready" tries again.
    subscriber.subscribe(PREFIX + channel).then(
      () => onNotice(undefined),
      () => undefined,
    );
  });
  return { stop: async () => subscriber.disconnect() };
}
