import { type Report, type ResolvedCommits, type RunRecord, resolvedCommitsSchema } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { type QueueName, refOf, SUSPECT_AFTER, tenantOf } from "./layout.ts";
import { script } from "./lua.ts";
import { type Reading, readReport, readTask } from "./reading.ts";
import { type Tickets, ticketCountsSchema } from "./tickets.ts";

export const NOT_OURS = "the task was cancelled, or has gone to another worker";

const text = z.string().nullable();

/**
 * In: queue, ticket, holder. A ticket that was delivered before gets its tasks again; a new one takes the next,
 * one tenant after another.
 */
const claim = script(
  z.array(z.tuple([z.string(), z.string(), text, z.int(), z.int(), z.int(), z.int(), z.int(), text, text, text])),
  `
local queue, ticket, holder = unpack(ARGV)
local refs = held_by(queue, ticket)
if #refs == 0 then
  enqueue_due(queue)
  local turns = P .. "turn:" .. queue
  while #refs < BATCH[queue] do
    local share = math.ceil((BATCH[queue] - #refs) / math.max(1, call("ZCARD", turns)))
    local tenant = call("ZPOPMIN", turns)[1]
    if not tenant then break end
    local popped = call("ZPOPMIN", wait_key(queue, tenant), share)
    for at = 1, #popped, 2 do
      refs[#refs + 1] = popped[at]
      call("ZADD", P .. "held:" .. queue, "0", ticket .. "|" .. popped[at])
    end
    if call("EXISTS", wait_key(queue, tenant)) == 1 then call("ZADD", turns, next_number(), tenant) end
  end
  if #refs > 0 then arrivals[queue] = (arrivals[queue] or 0) - #refs end
  commit()
end

local entries = {}
for index, ref in ipairs(refs) do
  local position, body, since, starts, faults, lost, started, resolved, report, cancelled = unpack(call("HMGET", task_key(ref),
    "position", "body", "since", "starts", "faults", "lost", "started", "pins", "report", "cancelled"))
  local was_lost = tonumber(started) or 0
  starts, lost = tonumber(starts) or 0, (tonumber(lost) or 0) + was_lost
  if queue == "finalize" then
    call("HSET", task_key(ref), "ticket", ticket, "holder", holder)
  else
    local begins = lost < ${SUSPECT_AFTER} and 1 or 0
    call("HSET", task_key(ref), "ticket", ticket, "holder", holder, "starts", starts + begins, "lost", lost, "started", begins)
    starts = starts + 1
  end
  entries[index] = { ref, position, body, now - since, starts, tonumber(faults) or 0, lost, was_lost, resolved, report, cancelled }
end
return entries`,
);

/** In: holder, a task, then fields and their values. Only the task's present holder may write. */
const annotate = script(
  z.int(),
  `
if call("HGET", task_key(ARGV[2]), "holder") ~= ARGV[1] then return 0 end
call("HSET", task_key(ARGV[2]), unpack(ARGV, 3))
return 1`,
);

/** In: holder, then each task and its report. That of a holder who has been replaced is dropped. */
const report = script(
  ticketCountsSchema,
  `
for at = 2, #ARGV, 2 do
  local holder, queue, ticket, priority = unpack(call("HMGET", task_key(ARGV[at]), "holder", "queue", "ticket", "priority"))
  if holder == ARGV[1] then hand_to_finalizer(ARGV[at], queue, ticket, priority, "report", ARGV[at + 1]) end
end
return commit()`,
);

/** In: queue, ticket, holder. Out: 1 if that holder has any of the ticket's tasks. */
const holding = script(
  z.int(),
  `
for _, ref in ipairs(held_by(ARGV[1], ARGV[2])) do
  if call("HGET", task_key(ref), "holder") == ARGV[3] then return 1 end
end
return 0`,
);

/** In: queue, ticket, holder, a delay. That holder's tasks leave the ticket, and after the delay any ticket may claim them. */
const release = script(
  z.null(),
  `
local queue, ticket, holder, delay_ms = unpack(ARGV)
for _, ref in ipairs(held_by(queue, ticket)) do
  if call("HGET", task_key(ref), "holder") == holder then put_off(ref, queue, ticket, delay_ms) end
end`,
);

/** In: queue, ticket, holder, then tasks. Each waits twice as long as the last time, and its start is not counted. */
const leave = script(
  z.null(),
  `
for at = 4, #ARGV do
  local key = task_key(ARGV[at])
  if call("HGET", key, "holder") == ARGV[3] then
    if call("HGET", key, "started") == "1" then call("HINCRBY", key, "starts", -1) end
    put_off(ARGV[at], ARGV[1], ARGV[2], math.min(30000, 500 * 2 ^ call("HINCRBY", key, "left", 1)))
  end
end`,
);

/** A claimed task. */
export interface Entry extends Reading {
  ref: string;
  waitedMs: number;
  /** The number of this attempt. */
  starts: number;
  /** Attempts that ended in an environment fault. */
  faults: number;
  /** Attempts whose worker was never heard of again, and whether the last one was such. */
  lost: number;
  lastWasLost: boolean;
  cancelled: string | undefined;
  resolvedCommits(): ResolvedCommits | undefined;
}

/** The `run` of a report for which nothing ran. */
export function idleRun({ starts }: Entry, worker: string): RunRecord {
  const now = new Date().toISOString();
  return { worker, sandbox: "unused", attempts: starts, started_at: now, finished_at: now };
}

/** One delivery of a ticket, and what its holder may do to the ticket's tasks. */
export class Claim {
  readonly #redis: Redis;
  readonly #tickets: Tickets;
  readonly #delivery: [queue: QueueName, ticket: string, holder: string];
  readonly #holder: string;

  constructor(
    redis: Redis,
    tickets: Tickets,
    { queue, ticket, holder }: { queue: QueueName; ticket: string; holder: string },
  ) {
    this.#redis = redis;
    this.#tickets = tickets;
    this.#delivery = [queue, ticket, holder];
    this.#holder = holder;
  }

  async take(): Promise<Entry[]> {
    const rows = await claim(this.#redis, this.#delivery);
    const read = this.#delivery[0] === "finalize" ? readReport : readTask;
    return rows.map(([ref, position, body, waitedMs, starts, faults, lost, wasLost, resolved, report, cancelled]) => ({
      ...read(tenantOf(ref), position, body, report),
      ref,
      waitedMs,
      starts,
      faults,
      lost,
      lastWasLost: wasLost === 1,
      cancelled: cancelled ?? undefined,
      resolvedCommits: () => (resolved === null ? undefined : resolvedCommitsSchema.parse(JSON.parse(resolved))),
    }));
  }

  async saveResolved(entry: Entry, commits: ResolvedCommits): Promise<void> {
    if (!(await this.#annotate(entry, "pins", JSON.stringify(commits)))) throw new Error(NOT_OURS);
  }

  /** Says that a suspect starts now, so that only a death from here on counts against it. False if it is not ours. */
  start(entry: Entry): Promise<boolean> {
    return this.#annotate(entry, "started", 1, "starts", entry.starts);
  }

  async countFault(entry: Entry): Promise<void> {
    await this.#annotate(entry, "faults", entry.faults + 1);
  }

  async report(reports: Report[]): Promise<void> {
    const pairs = reports.flatMap((one) => [refOf(one.tenant, one.id), JSON.stringify({ ...one, task: undefined })]);
    await this.#tickets.issue(await report(this.#redis, [this.#holder, ...pairs]));
  }

  /** False once the tasks have been reported, cancelled or claimed by another. */
  async isHolding(): Promise<boolean> {
    return (await holding(this.#redis, this.#delivery)) > 0;
  }

  /** Hands back the unfinished tasks, which counts as no death. */
  async release(delayMs: number): Promise<void> {
    await release(this.#redis, [...this.#delivery, Math.round(delayMs)]);
  }

  /** Hands tasks back for a newer release to take. */
  async leave(entries: Entry[]): Promise<void> {
    await leave(this.#redis, [...this.#delivery, ...entries.map(({ ref }) => ref)]);
  }

  async #annotate({ ref }: Entry, ...fields: (string | number)[]): Promise<boolean> {
    return (await annotate(this.#redis, [this.#holder, ref, ...fields])) === 1;
  }
}
