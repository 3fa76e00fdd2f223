import { type Report, type ResolvedCommits, type RunRecord, resolvedCommitsSchema } from "@veto/core";
import type { Job } from "bullmq";
import { z } from "zod";
import type { Fleet } from "../fleet.ts";
import { type QueueName, refOf } from "./layout.ts";
import { type Script, script } from "./lua.ts";
import { type JobData, jobDataSchema, MOVES, type Orders, ordersSchema } from "./moves.ts";
import { type Reading, readReport, readTask } from "./reading.ts";

export const NOT_OURS = "the task was cancelled, or has gone to another worker";

/** These scripts start with a job's queue, its id and the token of its lock. Only the holder of the lock may write. */
const HOLDER = `
local queue, job, token = unpack(ARGV, 1, 3)
local is_locked = lock_of(queue, job) == token
local function holds(ref) return is_locked and call("HGET", task_key(ref), "job") == job end
`;

const text = z.string().nullable();
const int = z.int();
const rowSchema = z.tuple([z.string(), z.string(), text, int, int, int, text, text, text, text, int, int]);

/**
 * In: the job's place, base and rank, how often it has failed and stalled, then its tasks.
 * Out: the tasks that it still has; or the later place that it belongs in; or that its tenant has no slot free.
 */
const take = script(
  z.union([
    z.tuple([z.literal("taken"), z.array(rowSchema)]),
    z.tuple([z.literal("early"), z.int(), z.int()]),
    z.tuple([z.literal("parked")]),
  ]),
  `${MOVES}${HOLDER}
even_when_full()
local place, base, rank, stalls = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[8])
local attempts, rows = ARGV[7] + stalls, {}
for at = 9, is_locked and #ARGV or 0 do
  local its_job, position, body, since, faults, lost, pins, report, cancelled, unserved, starts = unpack(call("HMGET",
    task_key(ARGV[at]), "job", "position", "body", "since", "faults", "lost", "pins", "report", "cancelled", "unserved", "starts"))
  if its_job == job then
    rows[#rows + 1] = { ARGV[at], position, body, now - since, tonumber(faults) or 0, tonumber(lost) or 0,
      pins, report, cancelled, unserved, tonumber(starts) or 0, 0 }
  end
end
if #rows == 0 then return { "taken", rows } end

local ref, _, _, _, faults, lost = unpack(rows[1])
local tenant = tenant_of(ref)
if not base then return { "early", take_place(queue, tenant, rank) } end
if place > 0 and attempts == 0 then
  local due = place_now(queue, tenant, rank, base)
  if due > place then return { "early", due, base } end
  advance_clock(queue, place)
end
if runs_commands(queue) then
  call("SREM", P .. "slots:" .. tenant, ref)
  if free_slots(tenant) < 1 then
    call("ZADD", P .. "parked:" .. tenant, "NX", string.format("%d", rank * 1e15 + time[1] * 1e6 + time[2]), ref)
    return { "parked" }
  end
  call("ZREM", P .. "parked:" .. tenant, ref)
  call("SADD", P .. "slots:" .. tenant, ref)
  call("HSET", task_key(ref), "starts", faults + lost + attempts + 1)
end
for _, row in ipairs(stalls > 0 and rows or {}) do
  local seen = job .. ":" .. stalls
  if call("HGET", task_key(row[1]), "stall") ~= seen then row[12] = 1 end
  call("HSET", task_key(row[1]), "stall", seen)
end
return { "taken", rows }`,
);

/** In: a task, then fields and their values. */
const annotate = script(
  z.int(),
  `${HOLDER}
if not holds(ARGV[4]) then return 0 end
even_when_full()
call("HSET", task_key(ARGV[4]), unpack(ARGV, 5))
return 1`,
);

/** In: each task and its report. That of a holder who has been replaced is dropped. */
const report = script(
  ordersSchema,
  `${MOVES}${HOLDER}
even_when_full()
for at = 4, #ARGV, 2 do
  if holds(ARGV[at]) then move(ARGV[at], "finalize", #ARGV[at + 1], "report", ARGV[at + 1]) end
end
return orders()`,
);

/** In: a task that was cancelled under this holder, and what there is to report. Its manifest then waits no longer. */
const reportStopped = script(
  ordersSchema,
  `${MOVES}${HOLDER}
local stopping, delayed = unpack(call("HMGET", task_key(ARGV[4]), "stopping", "job"))
if stopping == token then
  even_when_full()
  move(ARGV[4], "finalize", 0, "report", ARGV[5], "stopping", "")
  table.insert(to_remove, { "finalize", delayed })
end
return orders()`,
);

/** In: another queue or the same, then each task with its faults and lost workers. Each gets a job of its own there. */
const pass = script(
  ordersSchema,
  `${MOVES}${HOLDER}
even_when_full()
for at = 5, #ARGV, 3 do
  if holds(ARGV[at]) then move(ARGV[at], ARGV[4], ALONE, "faults", ARGV[at + 1], "lost", ARGV[at + 2]) end
end
return orders()`,
);

/** In: the job's tasks. */
const standing = script(
  z.enum(["held", "cancelled", "lost"]),
  `${HOLDER}
for at = 4, #ARGV do
  if holds(ARGV[at]) then return "held" end
  if call("HGET", task_key(ARGV[at]), "stopping") == token then return "cancelled" end
end
return "lost"`,
);

/** A task that a job carries. */
export interface Entry extends Reading {
  ref: string;
  waitedMs: number;
  /** The number of this attempt. For a finalizer, that of the last one. */
  starts: number;
  /** Attempts that ended in an environment fault. */
  faults: number;
  /** Attempts whose worker lost its lock, and whether the last one was such. */
  lost: number;
  lastWasLost: boolean;
  cancelled: string | undefined;
  /** Why no worker could take it. */
  unserved: string | undefined;
  resolvedCommits(): ResolvedCommits | undefined;
}

export type Taking = { entries: Entry[] } | { place: number; base: number } | "parked";

/** The `run` of a report for which nothing ran. */
export function idleRun({ starts }: Entry, worker: string): RunRecord {
  const now = new Date().toISOString();
  return { worker, sandbox: "unused", attempts: starts, started_at: now, finished_at: now };
}

/** What the holder of a job's lock may do to the job's tasks. */
export class Claim {
  readonly queue: QueueName;
  readonly #fleet: Pick<Fleet, "redis" | "queues">;
  readonly #job: Job;
  readonly #data: JobData;
  readonly #refs: string[];

  constructor(fleet: Pick<Fleet, "redis" | "queues">, queue: QueueName, job: Job) {
    this.queue = queue;
    this.#fleet = fleet;
    this.#job = job;
    this.#data = jobDataSchema.parse(job.data);
    this.#refs = this.#data.ids.map((id) => refOf(this.#data.tenant, id));
  }

  async take(): Promise<Taking> {
    const { priority, attemptsMade, stalledCounter } = this.#job;
    const { tenant, base, rank } = this.#data;
    const reply = await this.#run(take, [priority, base ?? "", rank, attemptsMade, stalledCounter, ...this.#refs]);
    if (reply[0] === "parked") return "parked";
    if (reply[0] === "early") return { place: reply[1], base: reply[2] };
    const isFinal = this.queue === "finalize";
    const read = isFinal ? readReport : readTask;
    const entries = reply[1].map((row) => {
      const [ref, position, body, waitedMs, faults, lost, pins, report, cancelled, unserved, starts, isNewStall] = row;
      return {
        ref,
        waitedMs,
        starts: isFinal ? starts : faults + attemptsMade + lost + stalledCounter + 1,
        faults: faults + attemptsMade,
        lost: lost + stalledCounter,
        lastWasLost: isNewStall === 1,
        cancelled: cancelled ?? undefined,
        unserved: unserved ?? undefined,
        resolvedCommits: () => (pins === null ? undefined : resolvedCommitsSchema.parse(JSON.parse(pins))),
        ...read(tenant, position, body, report),
      };
    });
    return { entries };
  }

  async saveResolved({ ref }: Entry, commits: ResolvedCommits): Promise<void> {
    if (!(await this.#run(annotate, [ref, "pins", JSON.stringify(commits)]))) throw new Error(NOT_OURS);
  }

  report(reports: Report[]): Promise<void> {
    return this.#move(report, reports.flatMap(toPair));
  }

  /** Keeps the evidence of a review that was cancelled while it ran. */
  reportStopped(stopped: Report): Promise<void> {
    return this.#move(reportStopped, toPair(stopped));
  }

  /** Gives each task a job of its own in `queue`, with the attempts that it has had. */
  pass(entries: Entry[], queue: QueueName): Promise<void> {
    return this.#move(pass, [queue, ...entries.flatMap(({ ref, faults, lost }) => [ref, faults, lost])]);
  }

  /** `lost` once the tasks have been reported, or the lock has run out. */
  standing(): Promise<"held" | "cancelled" | "lost"> {
    return this.#run(standing, this.#refs);
  }

  async #move(mover: Script<Orders>, args: (string | number)[]): Promise<void> {
    await this.#fleet.queues.carryOut(await this.#run(mover, args));
  }

  #run<Reply>(step: Script<Reply>, args: (string | number)[]): Promise<Reply> {
    return step(this.#fleet.redis, [this.queue, String(this.#job.id), String(this.#job.token), ...args]);
  }
}

function toPair(report: Report): [ref: string, json: string] {
  return [refOf(report.tenant, report.id), JSON.stringify({ ...report, task: undefined })];
}
