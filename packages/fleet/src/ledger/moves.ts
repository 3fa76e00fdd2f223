// How a task goes from one job to the next. BullMQ cannot add a job in the same step as a change to the ledger, so a
// script only decides on jobs: it writes them to the outbox, and returns orders that its caller carries out.
import { z } from "zod";
import { BATCH, queueNameSchema } from "./layout.ts";
import { LINE } from "./line.ts";

/** How long the manifest of a cancelled review waits for the log of the worker that is stopping it. */
const STOPPING_MS = 5000;

/** A job's data. `base` is for line.ts, and is null while the job has given up its place. */
export const jobDataSchema = z.looseObject({
  tenant: z.string(),
  ids: z.array(z.string()),
  rank: z.int(),
  base: z.int().nullable(),
});
export type JobData = z.infer<typeof jobDataSchema>;

const newJobSchema = z.object({
  queue: queueNameSchema,
  id: z.string(),
  priority: z.int(),
  delay: z.int(),
  data: jobDataSchema,
});
export type NewJob = z.infer<typeof newJobSchema>;

const jobsSchema = z.array(z.tuple([queueNameSchema, z.string()]));

export const ordersSchema = z
  .tuple([z.array(z.string().transform((json) => newJobSchema.parse(JSON.parse(json)))), jobsSchema, jobsSchema])
  .transform(([add, remove, promote]) => ({ add, remove, promote }));
export type Orders = z.infer<typeof ordersSchema>;

/** For scripts that move tasks. Each ends with `orders()`. */
export const MOVES = `${LINE}
local ALONE = math.huge
local new_jobs, filling, to_add, to_remove, to_promote, to_wake = { [0] = {}, {}, {} }, {}, {}, {}, {}, {}

-- Puts a task into the job that its tenant is filling, or into a new one, and sets any further fields.
local function enqueue(ref, position, queue, rank, bytes, ...)
  local tenant = tenant_of(ref)
  local lane = queue .. ":" .. tenant .. ":" .. rank
  local job = filling[lane]
  if not job or runs_commands(queue) or #job.data.ids == ${BATCH.tasks} or job.bytes + bytes > ${BATCH.bytes} then
    -- BullMQ drops a job whose id it has, and the task's last job may still be ending.
    local id = tenant .. "-" .. hash_of(ref) .. "-" .. call("HINCRBY", task_key(ref), "moves", 1)
    job = { queue = queue, id = id, bytes = 0, delay = 0, at = now, data = { tenant = tenant, ids = {}, rank = tonumber(rank) } }
    filling[lane] = job
    table.insert(new_jobs[job.data.rank], job)
    if string.find(queue, "+", 1, true) then call("HSETNX", P .. "labelled", queue, 0) end
  end
  job.bytes = job.bytes + bytes
  table.insert(job.data.ids, string.match(position, "^[^|]*|(.*)|"))
  call("HSET", task_key(ref), "queue", queue, "job", job.id, "since", now, ...)
  call("ZADD", P .. "in:" .. queue, now, ref)
  return job
end

-- A diff in the store may be thousands of times the size of its task.
local function weight_of(body) return string.find(body, '{"blob":', 1, true) and ALONE or #body end

local function move(ref, to, bytes, ...)
  local queue, position, rank = unpack(call("HMGET", task_key(ref), "queue", "position", "priority"))
  call("ZREM", P .. "in:" .. queue, ref)
  if runs_commands(queue) then
    local tenant = tenant_of(ref)
    call("ZREM", P .. "parked:" .. tenant, ref)
    if call("SREM", P .. "slots:" .. tenant, ref) == 1 then to_wake[tenant] = true end
  end
  return enqueue(ref, position, to, rank, bytes, ...)
end

-- A batch keeps its job, which no longer finds this task.
local function drop_job(queue, job)
  if runs_commands(queue) then table.insert(to_remove, { queue, job }) end
end

-- A task that already has its report can no longer be withdrawn.
local function cancel(ref, why)
  local queue, job = unpack(call("HMGET", task_key(ref), "queue", "job"))
  if not queue or queue == "finalize" then return queue end
  local lock = runs_commands(queue) and lock_of(queue, job)
  if lock then
    move(ref, "finalize", ALONE, "cancelled", why, "stopping", lock).delay = ${STOPPING_MS}
    -- A notice is only a hint, and an ACL may forbid it.
    redis.pcall("PUBLISH", "veto:cancelled", "{}")
  else
    move(ref, "finalize", 0, "cancelled", why)
    drop_job(queue, job)
  end
  return queue
end

local function free_slots(tenant)
  local free = tonumber(call("HGET", P .. "caps", tenant)) or 0
  if free == 0 then return math.huge end
  for _, ref in ipairs(call("SMEMBERS", P .. "slots:" .. tenant)) do
    local queue, job = unpack(call("HMGET", task_key(ref), "queue", "job"))
    if queue and lock_of(queue, job) then free = free - 1 else call("SREM", P .. "slots:" .. tenant, ref) end
  end
  return free
end

local function orders()
  for rank = 0, 2 do
    for _, job in ipairs(new_jobs[rank]) do
      job.bytes = nil
      job.priority, job.data.base = take_place(job.queue, job.data.tenant, rank)
      table.insert(to_add, cjson.encode(job))
      call("HSET", P .. "outbox", job.queue .. ":" .. job.id, to_add[#to_add])
    end
  end
  for tenant in pairs(to_wake) do
    local parked = P .. "parked:" .. tenant
    local free = call("EXISTS", parked) == 1 and math.min(free_slots(tenant), 1000) or 0
    for _, ref in ipairs(free > 0 and call("ZRANGE", parked, 0, free - 1) or {}) do
      table.insert(to_promote, call("HMGET", task_key(ref), "queue", "job"))
    end
  end
  return { to_add, to_remove, to_promote }
end
`;
