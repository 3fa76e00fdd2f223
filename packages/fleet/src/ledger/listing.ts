// Lists a tenant's reviews, in flight and finished, by reading the ledger's rows in turn.
import {
  matchesFilter,
  normalizeRepo,
  type ReviewFilter,
  type ReviewPage,
  type ReviewSummary,
  STATES,
  summarizeAssignment,
} from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { script } from "./lua.ts";
import { readRow, readTask } from "./reading.ts";

const DEFAULT_PAGE = 50;
const ROWS_A_READ = 500;
const MOST_TEXTS = 8;
const BYTES_A_READ = 2 ** 20;
/** Enough for an index of the default size. Past this a request ends, and its cursor leads on. */
const READS_A_REQUEST = 101;

/**
 * In: tenant, a position to start below, a count, the sets to read, a position to end at, a state or "", and texts that a
 * row must hold. Out: position, state and text of each row; 1 if more may follow; and the last position that was looked at.
 */
const newest = script(
  z.tuple([z.array(z.tuple([z.string(), z.enum(STATES), z.string()])), z.int(), z.string()]),
  `
local tenant, below, count = ARGV[1], ARGV[2], tonumber(ARGV[3])
local function read(set)
  return string.find(ARGV[4], set) and call("ZREVRANGEBYLEX", P .. set .. ":" .. tenant, below, ARGV[5], "LIMIT", 0, count) or {}
end
-- Lua's own comparison follows the locale, where the sets go by bytes.
local function is_after(a, b)
  for at = 1, math.min(#a, #b) do
    if a:byte(at) ~= b:byte(at) then return a:byte(at) > b:byte(at) end
  end
  return #a > #b
end
local function may_match(row)
  if ARGV[6] ~= "" and ARGV[6] ~= row[2] then return false end
  if #ARGV == 6 then return true end
  local text = string.lower(row[3])
  for at = 7, #ARGV do
    if not string.find(text, ARGV[at], 1, true) then return false end
  end
  return true
end
local open, done, o, d, rows = read("open"), read("done"), 1, 1, {}
local bytes, seen, last = 0, 0, ""
while seen < count and bytes < ${BYTES_A_READ} and (open[o] or done[d]) do
  if open[o] and (not done[d] or is_after(open[o], done[d])) then
    local body, queue, job = unpack(call("HMGET", task_key(tenant .. ":" .. hash_of(open[o])), "body", "queue", "job"))
    rows[#rows + 1], o = { open[o], state_of(queue, job), body or "" }, o + 1
  else
    rows[#rows + 1], d = { done[d], "done", call("HGET", P .. "rows:" .. tenant, hash_of(done[d])) }, d + 1
  end
  seen, last = seen + 1, rows[#rows][1]
  if may_match(rows[#rows]) then bytes = bytes + #rows[#rows][3] else rows[#rows] = nil end
end
return { rows, (seen == count or open[o] or done[d]) and 1 or 0, last }`,
);

/** Newest first. `isShown` is a further condition on each row that matches the filter. */
export async function listReviews(
  redis: Redis,
  tenant: string,
  { limit = DEFAULT_PAGE, cursor, ...conditions }: ReviewFilter,
  isShown = async (_row: ReviewSummary): Promise<boolean> => true,
): Promise<ReviewPage> {
  const { since, until } = conditions;
  const bounds = [
    setsFor(conditions),
    since ? `[${new Date(since).toISOString()}` : "-",
    STATES.find((state) => state === conditions.state) ?? "",
    ...textsFor(conditions),
  ];
  // A position starts with its time, and `~` sorts after the bar that follows it.
  let below = until ? `${new Date(until).toISOString()}~` : "";
  if (cursor) below = Buffer.from(cursor, "base64url").toString();
  const reviews: ReviewSummary[] = [];
  const pageUpTo = (position: string): ReviewPage => ({
    reviews,
    next_cursor: Buffer.from(position).toString("base64url"),
  });
  let lastShown = "";
  for (let reads = 0; reads < READS_A_REQUEST; reads += 1) {
    const count = reads === 0 ? limit + 1 : ROWS_A_READ;
    const [rows, more, reached] = await newest(redis, [tenant, below ? `(${below}` : "+", count, ...bounds]);
    for (const [position, state, text] of rows) {
      const row =
        state === "done" ? readRow(text) : summarizeAssignment(readTask(tenant, position, text).assignment, state);
      if (!matchesFilter(row, conditions) || !(await isShown(row))) continue;
      if (reviews.length === limit) return pageUpTo(lastShown);
      reviews.push(row);
      lastShown = position;
    }
    if (!more) return { reviews, next_cursor: null };
    below = reached;
  }
  return pageUpTo(below);
}

function setsFor({ state, outcome, reason, owner, finished_since, finished_until }: ReviewFilter): string {
  if (state && state !== "done") return "open";
  return state || outcome || reason || owner || finished_since || finished_until ? "done" : "open done";
}

/** Lets Redis pass over most rows that cannot match. Only plain ASCII is spelled alike in a row's JSON and in Lua's lower case. */
function textsFor({ kind, outcome, reason, owner, repo, series, label = [], q }: ReviewFilter): string[] {
  const repoName = repo && normalizeRepo(repo).split("/").at(-1);
  const words = [kind, outcome, reason, owner, repoName, series, label, q].join(" ").match(/[\w-]+/g) ?? [];
  return [...new Set(words.map((word) => word.toLowerCase()))].slice(0, MOST_TEXTS);
}
