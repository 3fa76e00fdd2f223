import {
  matchesFilter,
  type ReviewFilter,
  type ReviewPage,
  type ReviewSummary,
  reviewSummarySchema,
  STATES,
  summarizeAssignment,
} from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { script } from "./lua.ts";
import { readTask } from "./reading.ts";

const DEFAULT_PAGE = 50;
const ROWS_A_READ = 500;
const BYTES_A_READ = 2 ** 20;
/** One request looks at no more than this; its cursor leads on. */
const READS_A_REQUEST = 100;

/** In: tenant, a position to start below, a count, and the sets to read. Out: position, state and text of each; and 1 if more may follow. */
const newest = script(
  z.tuple([z.array(z.tuple([z.string(), z.enum(STATES), z.string()])), z.int()]),
  `
local tenant, below, count = ARGV[1], ARGV[2], tonumber(ARGV[3])
local function read(set)
  return string.find(ARGV[4], set) and call("ZREVRANGEBYLEX", P .. set .. ":" .. tenant, below, "-", "LIMIT", 0, count) or {}
end
-- Lua's own comparison follows the locale, where the sets go by bytes.
local function is_after(a, b)
  for at = 1, math.min(#a, #b) do
    if a:byte(at) ~= b:byte(at) then return a:byte(at) > b:byte(at) end
  end
  return #a > #b
end
local open, done, o, d, rows = read("open"), read("done"), 1, 1, {}
local bytes = 0
while #rows < count and bytes < ${BYTES_A_READ} and (open[o] or done[d]) do
  if open[o] and (not done[d] or is_after(open[o], done[d])) then
    local body, queue, job = unpack(call("HMGET", task_key(tenant .. ":" .. hash_of(open[o])), "body", "queue", "job"))
    rows[#rows + 1], o = { open[o], state_of(queue, job), body or "" }, o + 1
  else
    rows[#rows + 1], d = { done[d], "done", call("HGET", P .. "rows:" .. tenant, hash_of(done[d])) }, d + 1
  end
  bytes = bytes + #rows[#rows][3]
end
return { rows, (#rows == count or open[o] or done[d]) and 1 or 0 }`,
);

/** A page of a tenant's reviews, in flight and finished, newest first. */
export async function listReviews(redis: Redis, tenant: string, filter: ReviewFilter): Promise<ReviewPage> {
  const { limit = DEFAULT_PAGE, cursor, ...conditions } = filter;
  const count = Object.keys(conditions).length === 0 ? limit + 1 : ROWS_A_READ;
  const reviews: ReviewSummary[] = [];
  let last = cursor ? Buffer.from(cursor, "base64url").toString() : "";
  const page = (): ReviewPage => ({ reviews, next_cursor: Buffer.from(last).toString("base64url") });
  for (let reads = 0; reads < READS_A_REQUEST; reads += 1) {
    const [rows, more] = await newest(redis, [tenant, last ? `(${last}` : "+", count, setsFor(filter)]);
    for (const [position, state, text] of rows) {
      const row =
        state === "done"
          ? reviewSummarySchema.parse(JSON.parse(text.slice(text.indexOf("{"))))
          : summarizeAssignment(readTask(tenant, position, text).assignment, state);
      if (matchesFilter(row, filter)) {
        if (reviews.length === limit) return page();
        reviews.push(row);
      }
      last = position;
    }
    if (!more) return { reviews, next_cursor: null };
  }
  return page();
}

function setsFor({ state, outcome, reason, owner }: ReviewFilter): string {
  if (state === "done" || outcome || reason || owner) return "done";
  return state ? "open" : "open done";
}
