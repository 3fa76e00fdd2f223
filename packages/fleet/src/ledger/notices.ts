import type { Connection } from "../redis/connection.ts";
import { type Part, repeat, within } from "../service/index.ts";
import { PREFIX } from "./layout.ts";

const POLL_MS = 1000;
/** Even a subscriber that is in order hears nothing from a publisher whose ACL has no channels. */
const POLLS_WHILE_SUBSCRIBED = 5;

/**
 * Tells of tasks that are done, or were cancelled while held. A notice is only a hint to look at the ledger, and
 * `undefined` says that any number may have been missed.
 */
export function subscribe(
  connection: Connection,
  channel: "done" | "cancelled",
  onNotice: (refs: string[] | undefined) => void,
): Part {
  return hear(connection, PREFIX + channel, (refs) => onNotice(refs?.split(" ")), { polls: true });
}

/**
 * Passes on a channel's messages, and `undefined` when some may have been missed. With `polls` that is also at
 * intervals, so that the listener gets by without any message.
 */
export function hear(
  connection: Connection,
  channel: string,
  onMessage: (text: string | undefined) => void,
  { polls }: { polls: boolean },
): Part {
  const subscriber = connection.open({ autoResubscribe: false, enableOfflineQueue: false, maxRetriesPerRequest: 0 });
  subscriber.on("message", (_channel, text: string) => onMessage(text));
  let [quietPolls, wasSubscribed] = [0, false];
  // Subscribing again also finds out a link that has died in silence.
  const poll = async (): Promise<void> => {
    if (quietPolls-- > 0) return;
    const subscribing = within(POLL_MS, subscriber.subscribe(channel));
    const isSubscribed = await subscribing.then(() => true).catch(() => false);
    if (isSubscribed) quietPolls = POLLS_WHILE_SUBSCRIBED - 1;
    if (polls || (isSubscribed && !wasSubscribed)) onMessage(undefined);
    wasSubscribed = isSubscribed;
  };
  subscriber.on("ready", () => {
    [quietPolls, wasSubscribed] = [0, false];
    void poll();
  });
  const polling = repeat(POLL_MS, poll, () => undefined);
  return {
    async stop() {
      subscriber.disconnect();
      await polling.stop();
    },
  };
}
