import { createHash } from "node:crypto";
import { messageOf } from "@veto/core";
import type { Redis } from "ioredis";
import type { z } from "zod";
import { Unavailable } from "../service/index.ts";
import { BATCH, BUCKETS, HASH_LENGTH, PREFIX, QUEUES } from "./layout.ts";

/**
 * What the scripts share. A task's fields:
 *   body, digest, position, series   as admitted
 *   queue, priority, since           where it is, and since when
 *   ticket, holder                   the BullMQ job that claimed it, and the delivery of that job which has it now
 *   starts, faults, lost, started    claims; environment faults; starts that never reported back; whether one is under way
 *   pins, report, cancelled          the commits that its refs resolved to, and what has become of it
 *   left                             how often it was left for a newer release
 */
const PRELUDE = `
local P = "${PREFIX}"
local QUEUES = { ${QUEUES.map((queue) => `"${queue}"`).join(", ")} }
local BATCH = { ${QUEUES.map((queue) => `${queue} = ${BATCH[queue]}`).join(", ")} }
local BUCKETS = { ${Object.values(BUCKETS)
  .map(({ seconds, keptS }) => `[${seconds}] = ${keptS}`)
  .join(", ")} }
local PRIORITY_STEP = 1e14
local call = redis.call
local time = call("TIME")
-- As text, since Redis would format a number anew, and slowly, for each call.
local now = string.format("%d", time[1] * 1000 + math.floor(time[2] / 1000))

local function task_key(ref) return P .. "task:" .. ref end
local function tenant_of(ref) return string.sub(ref, 1, -${HASH_LENGTH + 2}) end
local function hash_of(text) return string.sub(text, -${HASH_LENGTH}) end
local function wait_key(queue, tenant) return P .. "wait:" .. queue .. ":" .. tenant end
local function state_of(queue, holder) return (queue == "finalize" or holder) and "running" or "queued" end

local sequence
local function next_number()
  sequence = (sequence or tonumber(call("GET", P .. "sequence")) or 0) + 1
  return sequence
end

local arrivals, in_turn = {}, {}
local function enqueue(ref, queue, priority, goes_first)
  local tenant, number = tenant_of(ref), next_number()
  call("ZADD", wait_key(queue, tenant), string.format("%d", priority * PRIORITY_STEP + (goes_first and 0 or number)), ref)
  if not in_turn[queue .. tenant] then call("ZADD", P .. "turn:" .. queue, "NX", number, tenant) end
  in_turn[queue .. tenant] = true
  arrivals[queue] = (arrivals[queue] or 0) + 1
end

local function put_off(ref, queue, ticket, delay_ms)
  call("HDEL", task_key(ref), "ticket", "holder", "started")
  call("ZREM", P .. "held:" .. queue, ticket .. "|" .. ref)
  call("ZADD", P .. "later:" .. queue, now + delay_ms, ref)
end

-- A task that was handed back has waited its turn once, and goes before the others of its tenant and priority.
-- One that was left for a newer release may come back many times, and goes after them.
local function enqueue_due(queue)
  for _, ref in ipairs(call("ZRANGEBYSCORE", P .. "later:" .. queue, 0, now, "LIMIT", 0, 1000)) do
    call("ZREM", P .. "later:" .. queue, ref)
    enqueue(ref, queue, call("HGET", task_key(ref), "priority"), call("HEXISTS", task_key(ref), "left") == 0)
  end
end

-- Every script that enqueues ends with this. It returns how many new tickets each queue needs.
local function commit()
  if sequence then call("SET", P .. "sequence", sequence) end
  local tickets = {}
  for index, queue in ipairs(QUEUES) do
    tickets[index] = 0
    if arrivals[queue] then
      local waiting = call("HINCRBY", P .. "waiting", queue, arrivals[queue])
      tickets[index] = math.ceil(waiting / BATCH[queue]) - math.ceil((waiting - arrivals[queue]) / BATCH[queue])
    end
  end
  return tickets
end

local function hand_to_finalizer(ref, queue, ticket, priority, field, value)
  if ticket then
    call("ZREM", P .. "held:" .. queue, ticket .. "|" .. ref)
    call("HDEL", task_key(ref), "ticket", "holder", "started")
  elseif call("ZREM", P .. "later:" .. queue, ref) == 0 then
    call("ZREM", wait_key(queue, tenant_of(ref)), ref)
    arrivals[queue] = (arrivals[queue] or 0) - 1
  end
  call("HSET", task_key(ref), "queue", "finalize", "since", now, field, value)
  enqueue(ref, "finalize", priority)
end

-- A task that already has its report can no longer be withdrawn.
local function cancel(ref, why)
  local queue, ticket, priority = unpack(call("HMGET", task_key(ref), "queue", "ticket", "priority"))
  if queue and queue ~= "finalize" then
    hand_to_finalizer(ref, queue, ticket, priority, "cancelled", why)
    if ticket then call("PUBLISH", P .. "cancelled", ref) end
  end
  return queue
end

local function held_by(queue, ticket)
  local refs = call("ZRANGEBYLEX", P .. "held:" .. queue, "[" .. ticket .. "|", "(" .. ticket .. "}")
  for index, member in ipairs(refs) do refs[index] = string.sub(member, #ticket + 2) end
  return refs
end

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

/** One atomic step in Redis. It throws Unavailable if Redis does not run it. */
export function script<Reply>(replySchema: z.ZodType<Reply>, body: string): Script<Reply> {
  const lua = PRELUDE + body;
  const sha = createHash("sha1").update(lua).digest("hex");
  return async (redis, args) => {
    const reply = redis.call("EVALSHA", [sha, 0, ...args]).catch((error: unknown) => {
      if (!messageOf(error).startsWith("NOSCRIPT")) throw error;
      return redis.call("EVAL", [lua, 0, ...args]);
    });
    return replySchema.parse(await reply.catch(throwUnavailable));
  };
}

export function throwUnavailable(error: unknown): never {
  throw new Unavailable(`redis: ${messageOf(error)}`, { cause: error });
}
