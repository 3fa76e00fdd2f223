import type { Redis } from "ioredis";
import type { z } from "zod";
import { luaScript } from "../redis/script.ts";
import { ABSENT_KEY, BUCKETS, BULLMQ_PREFIX, HASH_LENGTH, PREFIX } from "./layout.ts";

/**
 * What the scripts share. They read three things of a BullMQ queue in use, and write none: whether a job exists, its
 * lock, and whether any job waits. A task's fields:
 *   body, digest, position, series, priority   as admitted
 *   queue, job, since, moves                   the job that has it, since when, and how many jobs were named after it
 *   faults, lost                               what its earlier jobs counted: environment faults, and workers lost
 *   starts, pins, report                       its attempts, the commits that its refs resolved to, and what was seen
 *   cancelled, stopping                        why it was withdrawn, and the lock of the worker that was running it
 *   stall                                      the last stall of its job that a worker has been told of
 *   place                                      its `sequence` in its series
 *   unserved                                   why no worker could take it
 */
const PRELUDE = `
local P = "${PREFIX}"
local BUCKETS = { ${Object.values(BUCKETS)
  .map(({ seconds, keptS }) => `[${seconds}] = ${keptS}`)
  .join(", ")} }
local call = redis.call
local time = call("TIME")
-- As text, since Redis would format a number anew, and slowly, for each call.
local now = string.format("%d", time[1] * 1000 + math.floor(time[2] / 1000))

-- A Redis at maxmemory refuses a script only at its first write, and never refuses a deletion.
local function even_when_full() call("DEL", KEYS[1]) end

local function task_key(ref) return P .. "task:" .. ref end
local function tenant_of(ref) return string.sub(ref, 1, -${HASH_LENGTH + 2}) end
local function hash_of(text) return string.sub(text, -${HASH_LENGTH}) end
local function runs_commands(queue) return string.sub(queue, 1, 3) == "run" end
local function bull_key(queue, name) return "${BULLMQ_PREFIX}:" .. queue .. ":" .. name end
local function lock_of(queue, job) return call("GET", bull_key(queue, job) .. ":lock") end
local function state_of(queue, job) return (queue == "finalize" or lock_of(queue, job)) and "running" or "queued" end

local function each_bucket(tenant, at_ms, update)
  for seconds, kept in pairs(BUCKETS) do
    local start = math.floor(at_ms / 1000 / seconds) * seconds
    local key = P .. "stats:" .. tenant .. ":" .. seconds .. ":" .. start
    update(key)
    call("EXPIREAT", key, start + kept)
  end
end

local function note_backlog(tenant)
  local backlog = call("ZCARD", P .. "open:" .. tenant)
  each_bucket(tenant, now, function(key)
    if backlog > (tonumber(call("HGET", key, "backlog")) or 0) then call("HSET", key, "backlog", backlog) end
  end)
end
`;

export type Script<Reply> = (redis: Redis, args: (string | number)[]) => Promise<Reply>;

/** A script of the ledger, which has the prelude and names its keys itself. */
export function script<Reply>(replySchema: z.ZodType<Reply>, body: string): Script<Reply> {
  const run = luaScript(replySchema, PRELUDE + body);
  return (redis, args) => run(redis, [ABSENT_KEY], args);
}
