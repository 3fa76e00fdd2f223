import { type Assignment, PRIORITIES, STATES, type State, type Tenant } from "@veto/core";
import { z } from "zod";
import type { Fleet } from "../fleet.ts";
import { throwUnavailable } from "../redis/script.ts";
import { noteAdmitted } from "./inbox.ts";
import { hashOf, PREFIX, positionOf, queueOf, refOf } from "./layout.ts";
import { script } from "./lua.ts";
import { MOVES, ordersSchema } from "./moves.ts";

/**
 * Admits all the tasks or none. One that is already known is left as it is, and counts against no limit.
 * In: tenant, its largest backlog in tasks and in MB, its tasks a minute and its slots (0: any), then nine values for each task.
 */
const admit = script(
  z.union([
    z.tuple([z.literal("admitted"), z.array(z.enum(["new", ...STATES])), ordersSchema]),
    z.tuple([z.enum(["conflict", "backlog", "size", "rate"]), z.int()]),
  ]),
  `${MOVES}
local tenant, max_backlog, max_mb, per_minute = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local states, fresh = {}, {}
for at = 6, #ARGV, 9 do
  local digest, queue, job = unpack(call("HMGET", task_key(ARGV[at]), "digest", "queue", "job"))
  local state = digest and state_of(queue, job) or "new"
  if not digest then
    -- It may have finished since the producer looked in the store.
    local row = call("HGET", P .. "rows:" .. tenant, hash_of(ARGV[at]))
    if row then digest, state = string.match(row, "^[^{]*"), "done" end
  end
  if digest and digest ~= ARGV[at + 1] then return { "conflict", #states } end
  if state == "new" then fresh[#fresh + 1] = at end
  states[#states + 1] = state
end
-- A write even for a repeat, so that the replicas can be waited for.
call("HINCRBY", P .. "bytes", tenant, 0)
call("HSETNX", P .. "caps", tenant, ARGV[5])
if #fresh == 0 then return { "admitted", states, orders() } end

local backlog = call("ZCARD", P .. "open:" .. tenant)
if backlog + #fresh > max_backlog then return { "backlog", backlog } end
local backlog_mb = math.floor((tonumber(call("HGET", P .. "bytes", tenant)) or 0) / 2 ^ 20)
if backlog_mb >= max_mb then return { "size", backlog_mb } end
if per_minute > 0 then
  local key = P .. "rate:" .. tenant
  local tokens, then_ms = unpack(call("HMGET", key, "tokens", "at"))
  tokens = tokens and math.min(per_minute, tokens + (now - then_ms) * per_minute / 60000) or per_minute
  -- A list longer than a minute's worth is let in on a full bucket, and paid off afterwards.
  local short = math.min(#fresh, per_minute) - tokens
  if short > 0 then return { "rate", math.ceil(short * 60 / per_minute) } end
  call("HSET", key, "tokens", tokens - #fresh, "at", now)
end

local bytes = 0
for _, at in ipairs(fresh) do
  local ref, digest, body, position, queue, priority, series, superseding, place = unpack(ARGV, at, at + 8)
  local is_late = false
  if series ~= "" then
    local key = P .. "series:" .. tenant .. ":" .. series
    if superseding ~= "" then
      for _, other in ipairs(call("SMEMBERS", key)) do
        if place ~= "" and (tonumber(call("HGET", task_key(other), "place") or "") or 0) > tonumber(place) then
          is_late = true
        else
          cancel(other, superseding)
          call("SREM", key, other)
        end
      end
    end
    call("SADD", key, ref)
    call("HSET", task_key(ref), "series", series, "place", place)
  end
  call("ZADD", P .. "open:" .. tenant, "0", position)
  enqueue(ref, position, queue, priority, weight_of(body), "body", body, "digest", digest, "position", position, "priority", priority)
  if is_late then cancel(ref, "superseded by an attempt with a higher sequence") end
  bytes = bytes + #body
end
call("HINCRBY", P .. "bytes", tenant, bytes)
note_backlog(tenant)
return { "admitted", states, orders() }`,
);

/** In: a task, and why it is withdrawn. Out: whether it is in flight. */
const cancel = script(
  z.tuple([z.int(), ordersSchema]),
  `${MOVES}
even_when_full()
return { cancel(ARGV[1], ARGV[2]) and 1 or 0, orders() }`,
);

const stateOf = script(
  z.enum(STATES).nullable(),
  `
local queue, job = unpack(call("HMGET", task_key(ARGV[1]), "queue", "job"))
return queue and state_of(queue, job)`,
);

export interface Applicant {
  assignment: Assignment;
  /** The task's `contentDigest`. */
  digest: string;
}

export type Admission =
  | { states: (State | "new")[] }
  | { conflictAt: number }
  | { backlog: number }
  | { backlogMb: number }
  | { retryAfterS: number };

/** The producer's side of the ledger. */
export class Intake {
  readonly #fleet: Pick<Fleet, "redis" | "queues" | "connection">;

  constructor(fleet: Pick<Fleet, "redis" | "queues" | "connection">) {
    this.#fleet = fleet;
  }

  /** The ids must differ from each other. */
  async admit(tenant: Tenant, applicants: Applicant[]): Promise<Admission> {
    const { redis, queues, connection } = this.#fleet;
    const { name, max_backlog, max_backlog_mb, rate_per_minute, max_slots } = tenant;
    const limits = [name, max_backlog, max_backlog_mb, rate_per_minute ?? 0, max_slots ?? 0];
    const reply = await admit(redis, [...limits, ...applicants.flatMap(toArguments)]);
    if (reply[0] === "admitted") {
      const admitted = applicants.filter((_, at) => reply[1][at] === "new").map(({ assignment }) => assignment);
      await Promise.all([noteAdmitted(redis, admitted), connection.replicated(), queues.carryOut(reply[2])]);
      return { states: reply[1] };
    }
    const [refusal, figure] = reply;
    return {
      conflict: { conflictAt: figure },
      backlog: { backlog: figure },
      size: { backlogMb: figure },
      rate: { retryAfterS: figure },
    }[refusal];
  }

  /** Sends a task straight to the finalizer, which makes its worker stop. False if it is not in flight. */
  async cancel(tenant: string, id: string, why: string): Promise<boolean> {
    const [inFlight, orders] = await cancel(this.#fleet.redis, [refOf(tenant, id), why]);
    await this.#fleet.queues.carryOut(orders);
    return inFlight === 1;
  }

  /** Applies a changed `max_slots` to the tasks that are in flight. */
  async setSlots({ name, max_slots }: Tenant): Promise<void> {
    await this.#fleet.redis.hset(`${PREFIX}caps`, name, max_slots ?? 0).catch(throwUnavailable);
  }

  /** Null for a task that is not in flight. */
  stateOf(tenant: string, id: string): Promise<State | null> {
    return stateOf(this.#fleet.redis, [refOf(tenant, id)]);
  }
}

function toArguments({ assignment, digest }: Applicant): (string | number)[] {
  const { id, tenant, accepted_at, task } = assignment;
  return [
    refOf(tenant, id),
    digest,
    JSON.stringify(assignment),
    positionOf(accepted_at, id),
    queueOf(task),
    PRIORITIES.indexOf(task.priority ?? "normal"),
    task.series === undefined ? "" : hashOf(task.series),
    task.supersede ? `superseded by ${id}` : "",
    task.sequence ?? "",
  ];
}
