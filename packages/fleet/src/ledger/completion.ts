import { contentDigest, type Manifest, summarizeManifest } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { broadcast } from "../feeds/channels.ts";
import { throwUnavailable } from "../redis/script.ts";
import { noteFinished } from "./inbox.ts";
import { BUCKETS, PREFIX, positionOf, refOf } from "./layout.ts";
import { script } from "./lua.ts";
import { noteRepositories } from "./repositories.ts";

/**
 * Adds stored reviews to the index and, when told to finish them, drops their tasks.
 * In: "finish" or "index", the index's size, then five values for each review. Out: for each, 1 if this call finished it.
 */
const record = script(
  z.array(z.int()),
  `
even_when_full()
local finishing, size = ARGV[1] == "finish", tonumber(ARGV[2])
local finished, tallies, freed = {}, {}, {}
for at = 3, #ARGV, 5 do
  local ref, position, row, minute_ms, counters = unpack(ARGV, at, at + 4)
  local tenant = tenant_of(ref)
  local queue, series, open, digest = unpack(call("HMGET", task_key(ref), "queue", "series", "position", "digest"))
  local ends = finishing and queue == "finalize"
  finished[#finished + 1] = ends and 1 or 0
  if ends then
    row = digest .. row
    freed[tenant] = (freed[tenant] or 0) + call("HSTRLEN", task_key(ref), "body")
    call("DEL", task_key(ref))
    call("ZREM", P .. "in:finalize", ref)
    call("ZREM", P .. "open:" .. tenant, open)
    if series then call("SREM", P .. "series:" .. tenant .. ":" .. series, ref) end
  end
  if (ends or not queue and not finishing) and call("HSETNX", P .. "rows:" .. tenant, hash_of(ref), row) == 1 then
    call("ZADD", P .. "done:" .. tenant, "0", position)
    tallies[tenant] = tallies[tenant] or {}
    local tally = tallies[tenant][minute_ms] or {}
    tallies[tenant][minute_ms] = tally
    for counter in string.gmatch(counters, "%S+") do tally[counter] = (tally[counter] or 0) + 1 end
  end
end

for tenant, bytes in pairs(freed) do call("HINCRBY", P .. "bytes", tenant, string.format("%d", -bytes)) end
for tenant, minutes in pairs(tallies) do
  call("HSETNX", P .. "bytes", tenant, 0)
  for minute_ms, tally in pairs(minutes) do
    each_bucket(tenant, minute_ms, function(key)
      for counter, count in pairs(tally) do call("HINCRBY", key, counter, count) end
    end)
  end
  local surplus = call("ZCARD", P .. "done:" .. tenant) - size
  local oldest = surplus > 0 and call("ZPOPMIN", P .. "done:" .. tenant, surplus) or {}
  for at = 1, #oldest, 2 do call("HDEL", P .. "rows:" .. tenant, hash_of(oldest[at])) end
end
return finished`,
);

/** The writing side of the index. */
export class Completion {
  readonly #redis: Redis;
  readonly #indexSize: number;

  constructor(redis: Redis, indexSize: number) {
    this.#redis = redis;
    this.#indexSize = indexSize;
  }

  /** Ends one tenant's tasks, whose manifests are stored. Of all the calls for one review, exactly one returns it. */
  async finish(manifests: Manifest[]): Promise<Manifest[]> {
    const finished = await this.#record("finish", manifests);
    const [first] = manifests;
    if (first) await broadcast(this.#redis, "finished", { tenant: first.tenant, ids: manifests.map(({ id }) => id) });
    return manifests.filter((_, index) => finished[index] === 1);
  }

  async index(manifests: Manifest[]): Promise<void> {
    await this.#record("index", manifests);
  }

  /** Forgets a tenant's finished reviews. Its tasks in flight stay. */
  async clear(tenant: string): Promise<void> {
    const nowS = Date.now() / 1000;
    const stats = Object.values(BUCKETS).flatMap(({ seconds, keptS }) =>
      Array.from({ length: keptS / seconds + 1 }, (_, back) => statsKey(tenant, seconds, nowS - back * seconds)),
    );
    await this.#redis.unlink(`${PREFIX}done:${tenant}`, `${PREFIX}rows:${tenant}`, ...stats).catch(throwUnavailable);
  }

  async #record(mode: "finish" | "index", manifests: Manifest[]): Promise<number[]> {
    // First, since both can be repeated, and nothing would repeat them for a task that has ended.
    await Promise.all([
      noteFinished(this.#redis, manifests, this.#indexSize),
      noteRepositories(this.#redis, manifests),
    ]);
    return record(this.#redis, [
      mode,
      this.#indexSize,
      ...manifests.flatMap((manifest) => toArguments(manifest, mode)),
    ]);
  }
}

export function statsKey(tenant: string, bucketS: number, atS: number): string {
  return `${PREFIX}stats:${tenant}:${bucketS}:${Math.floor(atS / bucketS) * bucketS}`;
}

function toArguments(manifest: Manifest, mode: "finish" | "index"): (string | number)[] {
  const { id, tenant, task, run, outcome } = manifest;
  const row = summarizeManifest(manifest);
  return [
    refOf(tenant, id),
    positionOf(run.accepted_at, id),
    // A task in flight has its digest with it.
    (mode === "index" ? contentDigest(task) : "") + JSON.stringify(row),
    Math.floor(Date.parse(run.finished_at) / 60_000) * 60_000,
    [`outcome:${outcome}`, ...row.reasons.map(({ code }) => `reason:${code}`)].join(" "),
  ];
}
