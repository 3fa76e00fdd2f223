// A run that a review offers to other workers. A job in a `shards` queue calls for a taker, and this settles who runs it.
//
//   offer:ID   hash   beat: when its taker was last heard from; result and worker, once it has run
//
// The key lasts only while the review polls it, so a taker whose review has gone stops.
import { digestSchema } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { script } from "../ledger/lua.ts";

/** What to run is a blob in the tenant's part of the store. */
export const shardJobSchema = z.object({ tenant: z.string(), order: digestSchema });
export type ShardJob = z.infer<typeof shardJobSchema>;

const KEY = `local key = P .. "offer:" .. ARGV[1]`;
const flag = z.number().transform(Boolean);

/** In: the id, and how long a silence may last. */
const open = script(z.unknown(), `${KEY}\ncall("HSET", key, "beat", "")\ncall("PEXPIRE", key, ARGV[2])`);

/** In: the same, and 1 if the review would run it now. */
const poll = script(
  z.union([z.enum(["open", "withdrawn"]), z.tuple([z.string(), z.string()])]),
  `${KEY}
even_when_full()
local beat, result, worker = unpack(call("HMGET", key, "beat", "result", "worker"))
local is_unattended = beat == "" or beat and now - beat > tonumber(ARGV[2])
if beat and not result and not (is_unattended and ARGV[3] == "1") then
  call("PEXPIRE", key, ARGV[2])
  return "open"
end
call("DEL", key)
return result and { result, worker } or "withdrawn"`,
);

/** In: the id, and how long a silence may last. A run whose taker was lost may be taken again. */
const take = script(
  flag,
  `${KEY}
local beat, result = unpack(call("HMGET", key, "beat", "result"))
if not beat or result or beat ~= "" and now - beat <= tonumber(ARGV[2]) then return 0 end
call("HSET", key, "beat", now)
return 1`,
);

/** In: the id, and what its taker does. Out: whether the review still waits for it. */
const update = script(
  flag,
  `${KEY}
if call("EXISTS", key) == 0 or call("HEXISTS", key, "result") == 1 then return 0 end
even_when_full()
if ARGV[2] == "beat" then call("HSET", key, "beat", now) end
if ARGV[2] == "give back" then call("HSET", key, "beat", "") end
if ARGV[2] == "finish" then call("HSET", key, "result", ARGV[3], "worker", ARGV[4]) end
return 1`,
);

export class SharedRun {
  constructor(
    private readonly redis: Redis,
    readonly id: string,
    private readonly silenceMs: number,
  ) {}

  async open(): Promise<void> {
    await open(this.redis, [this.id, this.silenceMs]);
  }

  /** With `withdraws`, a run that nobody is doing goes back to the review. */
  async poll(withdraws: boolean): Promise<"open" | "withdrawn" | { blob: string; worker: string }> {
    const answer = await poll(this.redis, [this.id, this.silenceMs, Number(withdraws)]);
    return typeof answer === "string" ? answer : { blob: answer[0], worker: answer[1] };
  }

  isWanted(): Promise<boolean> {
    return update(this.redis, [this.id, "ask"]);
  }

  take(): Promise<boolean> {
    return take(this.redis, [this.id, this.silenceMs]);
  }

  beat(): Promise<boolean> {
    return update(this.redis, [this.id, "beat"]);
  }

  giveBack(): Promise<boolean> {
    return update(this.redis, [this.id, "give back"]);
  }

  finish(blob: string, worker: string): Promise<boolean> {
    return update(this.redis, [this.id, "finish", blob, worker]);
  }
}
