import type { Stats, StatsWindow } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import type { Fleet } from "../fleet.ts";
import { throwUnavailable } from "../redis/script.ts";
import { statsKey } from "./completion.ts";
import { BUCKETS, kindOf, PREFIX, type QueueKind, queueNameSchema } from "./layout.ts";
import { script } from "./lua.ts";

const WINDOW_BUCKETS: Record<StatsWindow, { seconds: number; count: number }> = {
  "1h": { seconds: BUCKETS.minute.seconds, count: 60 },
  "24h": { seconds: BUCKETS.hour.seconds, count: 24 },
  "7d": { seconds: BUCKETS.hour.seconds, count: 168 },
};

/** Out: for each queue, its name, its tasks, and the milliseconds that the oldest has waited. */
const depths = script(
  z.array(z.tuple([queueNameSchema, z.int(), z.int()])),
  `
local depths = {}
for index, queue in ipairs({ "inspect", "run", "finalize", unpack(call("HKEYS", P .. "labelled")) }) do
  local key, waited_ms = P .. "in:" .. queue, 0
  for at = 0, 5000 do
    local ref, since = unpack(call("ZRANGE", key, at, at, "WITHSCORES"))
    if not ref then break end
    -- A report that no finalizer can store is still waiting for its manifest.
    if queue == "finalize" or not lock_of(queue, call("HGET", task_key(ref), "job")) then
      waited_ms = now - since
      break
    end
  end
  depths[index] = { queue, call("ZCARD", key), waited_ms }
end
return depths`,
);

const noteAll = script(z.null(), `for _, tenant in ipairs(call("HKEYS", P .. "bytes")) do note_backlog(tenant) end`);

/** Marks each tenant's backlog in the present bucket, so that one which stands still shows on the chart too. */
export async function noteBacklogs(redis: Redis): Promise<void> {
  await noteAll(redis, []);
}

export interface QueueDepth {
  /** The queues of all sets of labels count as one, `labelled`: a metric's label holds no text from a task. */
  queue: QueueKind | "labelled";
  waiting: number;
  held: number;
  oldestAgeMs: number;
}

export async function queueDepths({ redis, queues }: Fleet): Promise<QueueDepth[]> {
  const sums = new Map<string, QueueDepth>();
  for (const [name, tasks, ageMs] of await depths(redis, [])) {
    const queue = name === kindOf(name) ? kindOf(name) : "labelled";
    const held = Math.min(tasks, await queues.activeTasks(name));
    const sum = sums.get(queue) ?? { queue, waiting: 0, held: 0, oldestAgeMs: 0 };
    const oldestAgeMs = Math.max(sum.oldestAgeMs, ageMs);
    sums.set(queue, { queue, waiting: sum.waiting + tasks - held, held: sum.held + held, oldestAgeMs });
  }
  return [...sums.values()];
}

export async function tenantStats(redis: Redis, tenant: string, window: StatsWindow): Promise<Stats> {
  const { seconds, count } = WINDOW_BUCKETS[window];
  const nowMs = Date.now();
  const lastS = Math.floor(nowMs / 1000 / seconds) * seconds;
  const readBucket = async (startS: number): Promise<Stats["buckets"][number]> => {
    const end = new Date((startS + seconds) * 1000).toISOString();
    // Nothing was noted in a bucket that has only just begun, or that an outage spanned. What still waits, waited then.
    const [fields, stillInFlight] = await Promise.all([
      redis.hgetall(statsKey(tenant, seconds, startS)),
      redis.zlexcount(`${PREFIX}open:${tenant}`, "-", `(${end}`),
    ]);
    const start = new Date(startS * 1000).toISOString();
    return {
      start,
      outcomes: countsOf(fields, "outcome:"),
      reasons: countsOf(fields, "reason:"),
      backlog: Math.max(Number(fields.backlog ?? 0), stillInFlight),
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
