import type { Redis } from "ioredis";
import { z } from "zod";
import type { Connection } from "../redis/connection.ts";
import type { Part } from "../service/index.ts";

const CHANNELS = {
  /** Reviews were added to a tenant's log of events. */
  finished: z.object({ tenant: z.string(), ids: z.array(z.string()) }),
  /** A forge says that something changed in a repository. */
  hints: z.object({ forge: z.string(), repository: z.string(), pull: z.int().optional() }),
  /** A forge, a watch or an outgoing webhook was added or removed. */
  connections: z.object({}),
};
type Channel = keyof typeof CHANNELS;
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
  const subscriber = connection.open({ autoResubscribe: false });
  subscriber.on("message", (_channel, json: string) => onMessage(messageIn(channel, json)));
  subscriber.on("ready", () => {
    // If this fails the link is down, and the next "ready" tries again.
    subscriber.subscribe(`veto:${channel}`).then(
      () => onMessage(undefined),
      () => undefined,
    );
  });
  return { stop: async () => subscriber.disconnect() };
}

function messageIn<Name extends Channel>(channel: Name, json: string): Message<Name> | undefined {
  try {
    return CHANNELS[channel].parse(JSON.parse(json)) as Message<Name>;
  } catch {
    return undefined;
  }
}
