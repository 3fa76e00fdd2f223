import type { Stats, StatsWindow } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { statsKey } from "./completion.ts";
import { BUCKETS, PREFIX, QUEUES, type QueueName } from "./layout.ts";
import { script, throwUnavailable } from "./lua.ts";

const WINDOW_BUCKETS: Record<StatsWindow, { seconds: number; count: number }> = {
  "1h": { seconds: BUCKETS.minute.seconds, count: 60 },
  "24h": { seconds: BUCKETS.hour.seconds, count: 24 },
  "7d": { seconds: BUCKETS.hour.seconds, count: 168 },
};

/** Out: for each queue, how many wait, how many are held, and the milliseconds that the oldest has waited. */
const depths = script(
  z.array(z.tuple([z.int(), z.int(), z.int()])),
  `
local depths = {}
for index, queue in ipairs(QUEUES) do
  local oldest = now
  for _, tenant in ipairs(call("ZRANGE", P .. "turn:" .. queue, 0, -1)) do
    for priority = 0, 2 do
      local ref = call("ZRANGEBYSCORE", wait_key(queue, tenant), priority * PRIORITY_STEP, "+inf", "LIMIT", 0, 1)[1]
      if ref then oldest = math.min(oldest, call("HGET", task_key(ref), "since")) end
    end
  end
  -- A report that no finalizer can store is still waiting for its manifest.
  for _, set in ipairs(queue == "finalize" and { "held", "later" } or {}) do
    for _, member in ipairs(call("ZRANGE", P .. set .. ":finalize", 0, 255)) do
      oldest = math.min(oldest, call("HGET", task_key(string.match(member, "[^|]*$")), "since"))
    end
  end
  local waiting = (tonumber(call("HGET", P .. "waiting", queue)) or 0) + call("ZCARD", P .. "later:" .. queue)
  depths[index] = { waiting, call("ZCARD", P .. "held:" .. queue), now - oldest }
end
return depths`,
);

const noteAll = script(z.null(), `for _, tenant in ipairs(call("HKEYS", P .. "bytes")) do note_backlog(tenant) end`);

/** Marks each tenant's backlog in the present bucket, so that one which stands still shows on the chart too. */
export async function noteBacklogs(redis: Redis): Promise<void> {
  await noteAll(redis, []);
}

export interface QueueDepth {
  queue: QueueName;
  waiting: number;
  held: number;
  oldestAgeMs: number;
}

export async function queueDepths(redis: Redis): Promise<QueueDepth[]> {
  const rows = await depths(redis, []);
  return QUEUES.map((queue, index) => {
    const [waiting = 0, held = 0, oldestAgeMs = 0] = rows[index] ?? [];
    return { queue, waiting, held, oldestAgeMs };
  });
}

export async function tenantStats(redis: Redis, tenant: string, window: StatsWindow): Promise<Stats> {
  const { seconds, count } = WINDOW_BUCKETS[window];
  const nowMs = Date.now();
  const lastS = Math.floor(nowMs / 1000 / seconds) * seconds;
  const readBucket = async (startS: number): Promise<Stats["buckets"][number]> => {
    const fields = await redis.hgetall(statsKey(tenant, seconds, startS));
    const start = new Date(startS * 1000).toISOString();
    return {
      start,
      outcomes: countsOf(fields, "outcome:"),
      reasons: countsOf(fields, "reason:"),
      backlog: Number(fields.backlog ?? 0),
    };
  };
  const [buckets, in_flight, [oldest]] = await Promise.all([
    Promise.all(Array.from({ length: count }, (_, index) => readBucket(lastS - (count - 1 - index) * seconds))),
    redis.zcard(`${PREFIX}open:${tenant}`),
    redis.zrangebylex(`${PREFIX}open:${tenant}`, "-", "+", "LIMIT", 0, 1),
  ]).catch(throwUnavailable);
  const oldest_age_s = oldest ? Math.max(0, nowMs - Date.parse(oldest.slice(0, oldest.indexOf("|")))) / 1000 : 0;
  return { window, bucket_s: seconds, buckets, in_flight, oldest_age_s };
}

function countsOf(fields: Record<string, string>, prefix: string): Record<string, number> {
  const named = Object.entries(fields).filter(([field]) => field.startsWith(prefix));
  return Object.fromEntries(named.map(([field, count]) => [field.slice(prefix.length), Number(count)]));
}
