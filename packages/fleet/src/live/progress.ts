// What a review in flight is doing. No verdict rests on it, so a write that fails is dropped.
//
//   live:REF       hash     `now`, the attempt's progress; `fault`, why an earlier attempt did not finish
//   live-log:REF   stream   the attempt's newest output, as `text`. `first` marks the entry that began it
import {
  type Assignment,
  clipped,
  type LiveLog,
  progressSchema,
  type ReviewProgress,
  type ReviewStatus,
  type State,
  summarizeAssignment,
} from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { refOf } from "../ledger/layout.ts";
import { script } from "../ledger/lua.ts";
import { readTask } from "../ledger/reading.ts";
import { PendingOutput } from "./pending-output.ts";

const FLUSH_MS = 250;
const FLUSH_BYTES = 64 * 1024;
const KEPT_BYTES = 256 * 1024;
const KEPT_ENTRIES = 2000;
const TAIL_BYTES = 1024 * 1024;
const FAULT_CHARS = 1000;
/** As long as the longest timeout. It only clears away what a dead worker left. */
const KEPT_S = 86_400;
/** Long enough for a reader to fetch the last lines. */
const LINGER_S = 15;
const ABANDONED_S = 600;

/** In: ref, progress, fault, output, whether that is the first, how many entries to keep, and whether the review has ended. */
const write = script(
  z.unknown(),
  `
local ref, progress, fault, text, first, kept, ended = unpack(ARGV)
local live, log = P .. "live:" .. ref, P .. "live-log:" .. ref
if text ~= "" then call("XADD", log, "MAXLEN", kept, "*", "text", text, "first", first) end
if ended == "true" then
  call("DEL", live)
  return call("EXPIRE", log, ${LINGER_S})
end
call("HSET", live, "now", progress)
if fault ~= "" then call("HSET", live, "fault", fault) end
call("EXPIRE", live, ${KEPT_S})
call("EXPIRE", log, ${KEPT_S})`,
);

/** In: ref. A successor's next write keeps the keys again. */
const expire = script(
  z.unknown(),
  `for _, key in ipairs({ "live:", "live-log:" }) do call("EXPIRE", P .. key .. ARGV[1], ${ABANDONED_S}) end`,
);

/** Publishes one attempt's progress and output, at most a few times a second. */
export class LiveReview {
  readonly #redis: Redis;
  readonly #ref: string;
  readonly #progress: ReviewProgress;
  readonly #output = new PendingOutput(FLUSH_BYTES);
  readonly #tail = new PendingOutput(TAIL_BYTES);
  /** The sizes of the entries in the stream, oldest first. */
  readonly #sizes: number[] = [];
  #fault = "";
  #sent = "";
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<unknown> | undefined;
  #isOver = false;

  constructor(redis: Redis, { tenant, id }: Assignment, attempt: { worker: string; attempt: number }) {
    this.#redis = redis;
    this.#ref = refOf(tenant, id);
    this.#progress = { ...attempt, started_at: new Date().toISOString() };
  }

  /** The first update is sent at once, and later ones together. */
  update(progress: Pick<ReviewProgress, "stage" | "step" | "side" | "unconfirmed">): void {
    Object.assign(this.#progress, progress);
    if (this.#writing) this.#sendSoon();
    else this.#send();
  }

  print(output: Buffer | string): void {
    const bytes = Buffer.from(output);
    this.#output.add(bytes);
    this.#tail.add(bytes);
    this.#sendSoon();
  }

  /** The end of all that was printed, for a review that will have no other log. */
  takeTail(): string {
    return this.#tail.take();
  }

  noteFault(code: string, message: string): void {
    this.#fault = JSON.stringify({ code, message: clipped(message, FAULT_CHARS), at: new Date().toISOString() });
  }

  /** With `again`, what the next attempt should show stays. */
  async end({ again }: { again: boolean }): Promise<void> {
    clearTimeout(this.#timer);
    this.#isOver = true;
    await this.#send(!again);
  }

  /** For an attempt whose task is no longer this worker's, which must not overwrite its successor's progress. */
  async abandon(): Promise<void> {
    clearTimeout(this.#timer);
    this.#isOver = true;
    await this.#writing;
    await expire(this.#redis, [this.#ref]).catch(() => undefined);
  }

  #sendSoon(): void {
    if (this.#isOver) return;
    this.#timer ??= setTimeout(async () => {
      await this.#send();
      this.#timer = undefined;
      if (this.#output.bytes > 0 || this.#sent !== JSON.stringify(this.#progress)) this.#sendSoon();
    }, FLUSH_MS).unref();
  }

  #send(ended = false): Promise<unknown> {
    const [text, isFirst] = [this.#output.take(), this.#sizes.length === 0];
    if (text) this.#sizes.push(Buffer.byteLength(text));
    let bytes = this.#sizes.reduce((sum, size) => sum + size, 0);
    while (bytes > KEPT_BYTES || this.#sizes.length > KEPT_ENTRIES) bytes -= this.#sizes.shift() ?? 0;
    this.#sent = JSON.stringify(this.#progress);
    const args = [this.#ref, this.#sent, this.#fault, text, String(isFirst), this.#sizes.length, String(ended)];
    this.#writing = Promise.resolve(this.#writing).then(() => write(this.#redis, args).catch(() => undefined));
    return this.#writing;
  }
}

const text = z.string().nullable();

/** In: ref. Out: the task's position, body and queue, its progress and its last fault. */
const read = script(
  z.tuple([z.tuple([text, text, text]), z.tuple([text, text])]),
  `return { call("HMGET", task_key(ARGV[1]), "position", "body", "queue"), call("HMGET", P .. "live:" .. ARGV[1], "now", "fault") }`,
);

/** What there is to say of a review that is not done. */
export async function progressOf(
  redis: Redis,
  tenant: string,
  { id, state }: { id: string; state: State },
): Promise<ReviewProgress & Pick<ReviewStatus, "summary">> {
  const [[position, body, queue], [now, fault]] = await read(redis, [refOf(tenant, id)]);
  if (position === null) return {};
  const summary = summarizeAssignment(readTask(tenant, position, body).assignment, state);
  const last_fault: unknown = fault === null ? undefined : JSON.parse(fault);
  const progress = progressSchema.parse({ ...JSON.parse(now ?? "{}"), last_fault, title: summary.title });
  if (state === "running") return { ...progress, summary };
  const needs_labels = queue?.includes("+") ? queue.split("+").slice(1) : undefined;
  return { title: progress.title, attempt: progress.attempt, last_fault: progress.last_fault, needs_labels, summary };
}

/** In: ref, and the id of an entry. Out: that entry if it is still kept, and all after it. */
const readLog = script(
  z.array(z.tuple([z.string(), z.tuple([z.string(), z.string(), z.string(), z.string()])])),
  `return call("XRANGE", P .. "live-log:" .. ARGV[1], ARGV[2], "+")`,
);

export async function liveLogOf(redis: Redis, tenant: string, id: string, after = "0-0"): Promise<LiveLog> {
  const entries = await readLog(redis, [refOf(tenant, id), after]);
  const [firstId, [, , , isFirst] = []] = entries[0] ?? [after];
  return {
    text: entries.flatMap(([at, [, output]]) => (at === after ? [] : output)).join(""),
    cut: firstId !== after && isFirst !== "true",
    next_cursor: entries.at(-1)?.[0] ?? after,
  };
}
