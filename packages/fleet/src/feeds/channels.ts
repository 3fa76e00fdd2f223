import type { Redis } from "ioredis";
import { z } from "zod";
import type { Connection } from "../redis/connection.ts";
import { type Part, repeat, within } from "../service/index.ts";

const POLL_MS = 1000;
/** Even a subscriber that is in order hears nothing from a publisher whose ACL has no channels. */
const POLLS_WHILE_SUBSCRIBED = 5;

const CHANNELS = {
  /** Reviews are done, and in their tenant's log of events. */
  finished: z.object({ tenant: z.string(), ids: z.array(z.string()) }),
  /** An entry was added to a tenant's audit trail. */
  audited: z.object({ tenant: z.string() }),
  /** A task was cancelled while a worker held it. */
  cancelled: z.object({}),
  /** A forge says that something changed in a repository. */
  hints: z.object({
    forge: z.string(),
    repository: z.string(),
    pull: z.int().optional(),
    head: z.string().optional(),
    mergeGroup: z.boolean().optional(),
    reviewAs: z.string().optional(),
    follows: z.string().optional(),
  }),
  /** A forge, a watch or an outgoing webhook was added or removed. */
  connections: z.object({}),
};
type Channel = keyof typeof CHANNELS;
/** Their listeners have no timer of their own, and are told to look at intervals. */
const POLLED: Channel[] = ["finished"];
type Message<Name extends Channel> = z.infer<(typeof CHANNELS)[Name]>;

/** Never throws: every listener also looks at intervals, and an ACL may forbid publishing. */
export async function broadcast<Name extends Channel>(
  redis: Redis,
  channel: Name,
  message: Message<Name>,
): Promise<void> {
  await redis.publish(`veto:${channel}`, JSON.stringify(message)).catch(() => undefined);
}

/** A message is only a reason to look. `undefined` says that any number of them may have been missed. */
export function onBroadcast<Name extends Channel>(
  connection: Connection,
  channel: Name,
  onMessage: (message: Message<Name> | undefined) => void,
): Part {
  const subscriber = connection.open({ autoResubscribe: false, enableOfflineQueue: false, maxRetriesPerRequest: 0 });
  subscriber.on("message", (_channel, json: string) => onMessage(messageIn(channel, json)));
  let [quietPolls, wasSubscribed] = [0, false];
  // Subscribing again also finds out a link that has died in silence.
  const poll = async (): Promise<void> => {
    if (quietPolls-- > 0) return;
    const subscribing = within(POLL_MS, subscriber.subscribe(`veto:${channel}`));
    const isSubscribed = await subscribing.then(() => true).catch(() => false);
    if (isSubscribed) quietPolls = POLLS_WHILE_SUBSCRIBED - 1;
    if (POLLED.includes(channel) || (isSubscribed && !wasSubscribed)) onMessage(undefined);
    wasSubscribed = isSubscribed;
  };
  const polling = repeat(POLL_MS, poll, () => undefined);
  subscriber.on("ready", () => {
    [quietPolls, wasSubscribed] = [0, false];
    polling.wake();
  });
  return {
    async stop() {
      subscriber.disconnect();
      await polling.stop();
    },
  };
}

function messageIn<Name extends Channel>(channel: Name, json: string): Message<Name> | undefined {
  try {
    return CHANNELS[channel].parse(JSON.parse(json)) as Message<Name>;
  } catch {
    return undefined;
  }
}
