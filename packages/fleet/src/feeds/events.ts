// Each tenant's logs of events: one of finished reviews, and one of its audit trail. They share nothing with the queues.
//
//   events:{TENANT}:order    zset   ids, by sequence number
//   events:{TENANT}:bodies   hash   id → the event
//   events:{TENANT}:marks    hash   `last`: the highest sequence number; `dropped`: the highest that is no longer kept
//
// The keys of the audit trail have `audit-` before their last part.
import {
  type AuditEntry,
  type AuditEvent,
  auditEventSchema,
  eventSchema,
  type Manifest,
  type ReviewEvent,
  summarizeManifest,
} from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { luaScript } from "../redis/script.ts";

/**
 * Numbers follow the clock, so a cursor still means "from then on" after Redis has lost the log.
 * In: how many to keep, then an id and a body for each event.
 */
const append = luaScript(
  z.null(),
  `
local order, bodies, marks = unpack(KEYS)
-- A Redis at maxmemory refuses a script only at its first write, and never refuses a deletion.
redis.call("HDEL", marks, "")
local time = redis.call("TIME")
local last = math.max(tonumber(redis.call("HGET", marks, "last")) or 0, time[1] * 1000000 + time[2])
for at = 2, #ARGV, 2 do
  if redis.call("HSETNX", bodies, ARGV[at], ARGV[at + 1]) == 1 then
    last = last + 1
    redis.call("ZADD", order, string.format("%d", last), ARGV[at])
  end
end
redis.call("HSET", marks, "last", string.format("%d", last))
local surplus = redis.call("ZCARD", order) - tonumber(ARGV[1])
local oldest = surplus > 0 and redis.call("ZPOPMIN", order, surplus) or {}
for at = 1, #oldest, 2 do redis.call("HDEL", bodies, oldest[at]) end
if #oldest > 0 then redis.call("HSET", marks, "dropped", string.format("%d", oldest[#oldest])) end`,
);

/** In: a cursor and a limit. Out: `dropped`, `last`, then a number and a body for each event. */
const read = luaScript(
  z.tuple([z.string(), z.string(), z.array(z.tuple([z.string(), z.string()]))]),
  `
local order, bodies, marks = unpack(KEYS)
local dropped, last = unpack(redis.call("HMGET", marks, "dropped", "last"))
local found, events = redis.call("ZRANGEBYSCORE", order, "(" .. ARGV[1], "+inf", "WITHSCORES", "LIMIT", 0, ARGV[2]), {}
for at = 1, #found, 2 do
  events[#events + 1] = { string.format("%d", found[at + 1]), redis.call("HGET", bodies, found[at]) }
end
return { dropped or "0", last or "0", events }`,
);

export const FIRST_CURSOR = "0";

interface Events {
  reviews: ReviewEvent;
  audit: AuditEvent;
}
export type EventLog = keyof Events;

const SCHEMAS: { [Log in EventLog]: z.ZodType<Events[Log]> } = { reviews: eventSchema, audit: auditEventSchema };

export interface EventsRead<Event> {
  entries: { cursor: string; event: Event }[];
  /** Events after the given cursor are no longer kept. */
  hasGap: boolean;
  /** Only events that are still to come follow this cursor. */
  end: string;
}

function keysOf(tenant: string, log: EventLog = "reviews"): string[] {
  return ["order", "bodies", "marks"].map(
    (part) => `veto:events:{${tenant}}:${log === "audit" ? "audit-" : ""}${part}`,
  );
}

export async function appendAuditEvent(redis: Redis, entry: AuditEntry, kept: number): Promise<void> {
  const event: AuditEvent = { type: `audit.${entry.action}`, timestamp: entry.at, ...entry };
  await append(redis, keysOf(entry.tenant, "audit"), [kept, entry.id, JSON.stringify(event)]);
}

/** Call it once the manifests are stored, and before their tasks end. A review that is in the log is not added again. */
export async function appendEvents(redis: Redis, manifests: Manifest[], kept: number): Promise<void> {
  for (const tenant of new Set(manifests.map((manifest) => manifest.tenant))) {
    const own = manifests.filter((manifest) => manifest.tenant === tenant);
    const pairs = own.flatMap((manifest) => [manifest.id, JSON.stringify(eventOf(manifest))]);
    await append(redis, keysOf(tenant), [kept, ...pairs]);
  }
}

/** Drops all but the newest events. */
export async function trimEvents(redis: Redis, tenant: string, kept: number): Promise<void> {
  await append(redis, keysOf(tenant), [kept]);
}

export async function readEvents<Log extends EventLog = "reviews">(
  redis: Redis,
  tenant: string,
  after: string,
  limit: number,
  log = "reviews" as Log,
): Promise<EventsRead<Events[Log]>> {
  const [dropped, end, found] = await read(redis, keysOf(tenant, log), [after, limit]);
  const entries = found.map(([cursor, body]) => ({ cursor, event: SCHEMAS[log].parse(JSON.parse(body)) }));
  return { entries, end, hasGap: after !== FIRST_CURSOR && Number(after) < Number(dropped) };
}

function eventOf(manifest: Manifest): ReviewEvent {
  const { id, tenant, kind, outcome, run } = manifest;
  const { reasons, repo, head, series, labels } = summarizeManifest(manifest);
  const timestamp = run.finished_at;
  return { type: "review.finished", timestamp, id, tenant, kind, outcome, reasons, repo, head, series, labels };
}
