// Which workers are alive.
//
//   workers        hash   a worker's random id → what it last said of itself
//   workers-seen   zset   those ids, by when. The clock is Redis's, so that the workers' own need not agree
import { randomUUID } from "node:crypto";
import { type WorkerInfo, workerSchema } from "@veto/core";
import { VERSION } from "@veto/installation";
import type { Redis } from "ioredis";
import { z } from "zod";
import { PREFIX, runQueueOf } from "../ledger/layout.ts";
import { script } from "../ledger/lua.ts";
import { type Part, repeat, within } from "../service/index.ts";
import { progressOf } from "./progress.ts";

const BEAT_MS = 2000;
const GONE_AFTER_MS = 15_000;
const FAREWELL_MS = 1000;

const announcementSchema = workerSchema
  .omit({ seen_at: true, busy: true, progress: true })
  .extend({ reviews: z.array(z.object({ tenant: z.string(), id: z.string() })) });
type Announcement = z.infer<typeof announcementSchema>;

const FORGET_THE_GONE = `
local said, seen = P .. "workers", P .. "workers-seen"
local function forget(id)
  call("HDEL", said, id)
  call("ZREM", seen, id)
end
for _, id in ipairs(call("ZRANGEBYSCORE", seen, "-inf", now - ${GONE_AFTER_MS})) do forget(id) end`;

/** In: a worker's id, and what it says, or nothing as it leaves. */
const announce = script(
  z.unknown(),
  `${FORGET_THE_GONE}
if ARGV[2] == "" then return forget(ARGV[1]) end
call("HSET", said, ARGV[1], ARGV[2])
call("ZADD", seen, now, ARGV[1])`,
);

/** Out: what each worker said, and when. */
const alive = script(
  z.array(z.tuple([z.string(), z.coerce.number()])),
  `${FORGET_THE_GONE}
local workers = {}
for index, id in ipairs(call("ZRANGE", seen, 0, -1)) do workers[index] = { call("HGET", said, id), call("ZSCORE", seen, id) } end
return workers`,
);

/** Keeps a worker in the list until it is stopped. */
export function announceWorker(redis: Redis, describe: () => Omit<Announcement, "version" | "started_at">): Part {
  const [id, started_at] = [randomUUID(), new Date().toISOString()];
  const beat = async (): Promise<void> => {
    await within(BEAT_MS, announce(redis, [id, JSON.stringify({ ...describe(), version: VERSION, started_at })]));
  };
  // The monitor reports an outage of Redis.
  const beats = repeat(BEAT_MS, beat, () => undefined);
  return {
    async stop() {
      await beats.stop();
      await within(FAREWELL_MS, announce(redis, [id, ""])).catch(() => undefined);
    },
  };
}

/** The workers as one tenant may see them: other tenants' reviews are only counted. */
export async function listWorkers(redis: Redis, tenant: string): Promise<WorkerInfo[]> {
  const progressFor = async (id: string) => {
    const { summary, ...progress } = await progressOf(redis, tenant, { id, state: "running" });
    return { id, repo: summary?.repo, ...progress };
  };
  const workers = (await alive(redis, [])).map(async ([json, seenMs]) => {
    const { reviews, ...worker } = announcementSchema.parse(JSON.parse(json));
    const own = reviews.filter((review) => review.tenant === tenant).map(({ id }) => id);
    const progress = await Promise.all(own.map(progressFor));
    return { ...worker, busy: reviews.length, seen_at: new Date(seenMs).toISOString(), reviews: own, progress };
  });
  return (await Promise.all(workers)).sort((a, b) => a.name.localeCompare(b.name));
}

/** The slots that a review could borrow. There are none while other reviews wait for one, or for a tenant with `max_slots`. */
export async function idleSlots(redis: Redis, tenant: string, labels: string[]): Promise<number> {
  const [cap, inQueue, workers] = await within(
    BEAT_MS,
    Promise.all([
      redis.hget(`${PREFIX}caps`, tenant),
      redis.zcard(`${PREFIX}in:${runQueueOf(labels)}`),
      alive(redis, []),
    ]),
  );
  const able = workers
    .map(([json]) => announcementSchema.parse(JSON.parse(json)))
    .filter((worker) => labels.every((label) => worker.labels.includes(label)));
  // What a worker says of its reviews may be two seconds old, and the queue's count is exact.
  return Number(cap) > 0 ? 0 : Math.max(0, able.reduce((sum, { slots }) => sum + slots, 0) - inQueue);
}
