import type { Fleet } from "@veto/fleet";
import { z } from "zod";
import type { Delivery } from "./outbox.ts";

const PREFIX = "veto:{webhooks}";
const jobSchema = z.object({ body: z.string() });

/** What the previous release had yet to deliver to an endpoint, from its BullMQ queue. `forget` deletes it there. */
export async function readEarlierQueue(
  { redis }: Fleet,
  endpoint: string,
): Promise<{ cursor: string | null; held: Delivery[]; forget(): Promise<void> }> {
  const key = (name: string): string => `${PREFIX}:webhooks:${name}`;
  const cursor = await redis.hget(`${PREFIX}:cursors`, endpoint);
  const lists =
    cursor === null
      ? []
      : [redis.zrange(key("delayed"), 0, "-1"), ...["wait", "active"].map((name) => redis.lrange(key(name), 0, -1))];
  const ids = (await Promise.all(lists)).flat().filter((id) => id.startsWith(`${endpoint}_`));
  const held: Delivery[] = [];
  for (const id of ids) {
    const data = await redis.hget(key(id), "data");
    if (data) held.push({ id: `msg_${id}`, body: jobSchema.parse(JSON.parse(data)).body, attempts: 0, dueMs: 0 });
  }
  async function forget(): Promise<void> {
    for (const id of ids) {
      await redis
        .multi()
        .zrem(key("delayed"), id)
        .lrem(key("wait"), 1, id)
        .lrem(key("active"), 1, id)
        .del(key(id))
        .exec();
    }
    await redis.hdel(`${PREFIX}:cursors`, endpoint);
  }
  return { cursor, held, forget };
}
