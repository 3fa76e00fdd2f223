// What keeps a Redis with a `maxmemory` from filling up for good.
import { z } from "zod";
import { trimEvents } from "../feeds/events.ts";
import type { Fleet } from "../fleet.ts";
import { USABLE_MEMORY } from "../redis/connection.ts";
import { Unavailable } from "../service/index.ts";
import { PREFIX } from "./layout.ts";
import { script } from "./lua.ts";

/** The index gives way a little before producers begin to refuse tasks. */
const CROWDED = USABLE_MEMORY * 0.9;
/** The share of `maxmemory` that the index may keep while tasks need the rest, at about this size for a review. */
const INDEX_SHARE = 0.25;
const ROW_BYTES = 1536;
const MOST_REPORTS_WHEN_FULL = 256;

/** In: the rows that may stay while tasks are in flight. Drops a quarter of each tenant's. Out: each with the rows it has left. */
const shed = script(
  z.array(z.tuple([z.string(), z.int()])),
  `
even_when_full()
local tenants, rows, in_flight, left = call("HKEYS", P .. "bytes"), 0, 0, {}
for _, tenant in ipairs(tenants) do
  rows, in_flight = rows + call("ZCARD", P .. "done:" .. tenant), in_flight + call("ZCARD", P .. "open:" .. tenant)
end
if in_flight > 0 and rows <= tonumber(ARGV[1]) then return left end
for _, tenant in ipairs(tenants) do
  local key = P .. "done:" .. tenant
  local oldest = call("EXISTS", key) == 1 and call("ZPOPMIN", key, math.min(5000, math.ceil(call("ZCARD", key) / 4))) or {}
  for at = 1, #oldest, 2 do call("HDEL", P .. "rows:" .. tenant, hash_of(oldest[at])) end
  if #oldest > 0 then left[#left + 1] = { tenant, call("ZCARD", key) } end
end
return left`,
);

/** Drops the oldest part of the index while Redis is short of room. The store has those reviews. */
export async function makeRoom({ connection, redis, queues, service }: Fleet): Promise<void> {
  for (;;) {
    const { usedBytes, maxBytes } = await connection.memory();
    if (usedBytes <= maxBytes * CROWDED) return;
    await queues.forgetEvents();
    const left = await shed(redis, [Math.floor((maxBytes * INDEX_SHARE) / ROW_BYTES)]);
    if (left.length === 0) return;
    for (const [tenant, rows] of left) await trimEvents(redis, tenant, rows);
    service.log.warn(
      { rows: Object.fromEntries(left) },
      "Redis is short of memory, so the oldest reviews left the list",
    );
  }
}

/** A report takes more room than its task, so in a full Redis workers go no faster than finalizers. */
export async function probeRoomForReports({ connection, redis }: Fleet): Promise<void> {
  // An outage is for the probe of Redis itself to report.
  const reports = await redis.zcard(`${PREFIX}in:finalize`).catch(() => 0);
  if (reports <= MOST_REPORTS_WHEN_FULL) return;
  const { usedBytes, maxBytes } = await connection.memory();
  if (usedBytes > maxBytes * USABLE_MEMORY) throw new Unavailable("Redis is full, and reports wait for a finalizer");
}
