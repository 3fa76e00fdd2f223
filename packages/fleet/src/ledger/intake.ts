import { type Assignment, PRIORITIES, STATES, type State, type Tenant } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { hashOf, positionOf, queueOf, refOf } from "./layout.ts";
import { script } from "./lua.ts";
import { type Tickets, ticketCountsSchema } from "./tickets.ts";

/**
 * Admits all the tasks or none. One that is already known is left as it is, and counts against no limit.
 * In: tenant, its largest backlog in tasks and in MB, its tasks a minute (0: any), then nine values for each task.
 */
const admit = script(
  z.union([
    z.tuple([z.literal("admitted"), z.array(z.enum(["new", ...STATES])), ticketCountsSchema]),
    z.tuple([z.enum(["conflict", "backlog", "size", "rate"]), z.int()]),
  ]),
  `
local tenant, max_backlog, max_mb, per_minute = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local states, fresh = {}, {}
for at = 5, #ARGV, 9 do
  local digest, queue, holder = unpack(call("HMGET", task_key(ARGV[at]), "digest", "queue", "holder"))
  local state = digest and state_of(queue, holder) or "new"
  if not digest then
    -- It may have finished since the producer looked in the store.
    local row = call("HGET", P .. "rows:" .. tenant, hash_of(ARGV[at]))
    if row then digest, state = string.match(row, "^[^{]*"), "done" end
  end
  if digest and digest ~= ARGV[at + 1] then return { "conflict", #states } end
  if state == "new" then fresh[#fresh + 1] = at end
  states[#states + 1] = state
end
if #fresh == 0 then return { "admitted", states, commit() } end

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
  call("HSET", task_key(ref), "body", body, "digest", digest, "position", position, "queue", queue, "priority", priority, "since", now)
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
  enqueue(ref, queue, priority)
  if is_late then cancel(ref, "superseded by an attempt with a higher sequence") end
  bytes = bytes + #body
end
call("HINCRBY", P .. "bytes", tenant, bytes)
note_backlog(tenant)
return { "admitted", states, commit() }`,
);

/** In: a task, and why it is withdrawn. Out: whether it is in flight. */
const cancel = script(
  z.tuple([z.int(), ticketCountsSchema]),
  "return { cancel(ARGV[1], ARGV[2]) and 1 or 0, commit() }",
);

const stateOf = script(
  z.enum(STATES).nullable(),
  `
local queue, holder = unpack(call("HMGET", task_key(ARGV[1]), "queue", "holder"))
return queue and state_of(queue, holder)`,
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
  readonly #redis: Redis;
  readonly #tickets: Tickets;

  constructor(redis: Redis, tickets: Tickets) {
    this.#redis = redis;
    this.#tickets = tickets;
  }

  /** The ids must differ from each other. */
  async admit(tenant: Tenant, applicants: Applicant[]): Promise<Admission> {
    const limits = [tenant.name, tenant.max_backlog, tenant.max_backlog_mb, tenant.rate_per_minute ?? 0];
    const reply = await admit(this.#redis, [...limits, ...applicants.flatMap(toArguments)]);
    if (reply[0] === "admitted") {
      await this.#tickets.issue(reply[2]);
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
    const [inFlight, tickets] = await cancel(this.#redis, [refOf(tenant, id), why]);
    await this.#tickets.issue(tickets);
    return inFlight === 1;
  }

  /** Null for a task that is not in flight. */
  stateOf(tenant: string, id: string): Promise<State | null> {
    return stateOf(this.#redis, [refOf(tenant, id)]);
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
