import type { Redis } from "ioredis";
import { z } from "zod";
import { hear } from "../ledger/notices.ts";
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
  const onText = (json: string | undefined): void => onMessage(json === undefined ? json : messageIn(channel, json));
  return hear(connection, `veto:${channel}`, onText, { polls: channel === "finished" });
}

function messageIn<Name extends Channel>(channel: Name, json: string): Message<Name> | undefined {
  try {
    return CHANNELS[channel].parse(JSON.parse(json)) as Message<Name>;
  } catch {
    return undefined;
  }
}
