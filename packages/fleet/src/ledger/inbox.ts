// The reviews that wait for a person. It is part of the index, so `veto reindex` rebuilds it.
//
//   latest:TENANT      hash   CHANGE → the POSITION of its latest review, in flight or done
//   latest-at:TENANT   zset   the CHANGEs, by when that review was accepted; the oldest are dropped
//   asks:TENANT        hash   CHANGE → the row of its latest review, while that waits
//   asking:TENANT      zset   POSITION and CHANGE of each of those, which sort by the time of acceptance
//
// A CHANGE is the hash of its repository and then that of its `changeName`.
import {
  type Assignment,
  changeName,
  changeNameAhead,
  inboxRow,
  type Manifest,
  matchesFilter,
  normalizeRepo,
  type ReviewFilter,
  type ReviewPage,
  type ReviewSummary,
  repoOf,
  type Task,
} from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { throwUnavailable } from "../redis/script.ts";
import { HASH_LENGTH, hashOf, PREFIX, positionOf } from "./layout.ts";
import { script } from "./lua.ts";
import { readRow } from "./reading.ts";

const DEFAULT_PAGE = 50;
const READ_AT_ONCE = 200;
const CHANGE_LENGTH = 2 * HASH_LENGTH;

const STOP_ASKING = `
local function stop_asking(tenant, change)
  if call("HDEL", P .. "asks:" .. tenant, change) == 1 then
    call("ZREM", P .. "asking:" .. tenant, call("HGET", P .. "latest:" .. tenant, change) .. change)
  end
end`;

/**
 * Makes each review its change's latest, unless a later one is known.
 * In: how many changes a tenant keeps, or 0, then five values for each review. `row` is empty unless the review asks.
 */
const note = script(
  z.null(),
  `${STOP_ASKING}
even_when_full()
local size = tonumber(ARGV[1])
for at = 2, #ARGV, 5 do
  local tenant, change, position, accepted_ms, row = unpack(ARGV, at, at + 4)
  local times = P .. "latest-at:" .. tenant
  local latest_ms = tonumber(call("ZSCORE", times, change)) or 0
  if tonumber(accepted_ms) >= latest_ms then
    stop_asking(tenant, change)
    call("HSET", P .. "latest:" .. tenant, change, position)
    call("ZADD", times, accepted_ms, change)
    if row ~= "" then
      call("HSET", P .. "asks:" .. tenant, change, row)
      call("ZADD", P .. "asking:" .. tenant, 0, position .. change)
    end
    while size > 0 and call("ZCARD", times) > size do
      local oldest = call("ZPOPMIN", times)[1]
      stop_asking(tenant, oldest)
      call("HDEL", P .. "latest:" .. tenant, oldest)
    end
  end
end`,
);

/** In: a tenant, and changes. */
const close = script(
  z.null(),
  `${STOP_ASKING}
for at = 2, #ARGV do stop_asking(ARGV[1], ARGV[at]) end`,
);

const hashOfRepo = (repo: string): string => hashOf(normalizeRepo(repo));
const changeKey = (task: Task, name: string): string => hashOfRepo(repoOf(task) ?? "") + hashOf(name);

function toArguments(review: Pick<Assignment, "id" | "tenant" | "task" | "accepted_at">, name: string, row = "") {
  const { id, tenant, task, accepted_at } = review;
  return [tenant, changeKey(task, name), positionOf(accepted_at, id), Date.parse(accepted_at), row];
}

/** A new attempt puts the earlier ones out of date at once, long before it has a result. */
export async function noteAdmitted(redis: Redis, assignments: Assignment[]): Promise<void> {
  const values = assignments.flatMap((assignment) => {
    const name = changeNameAhead(assignment.task);
    return name === undefined ? [] : toArguments(assignment, name);
  });
  if (values.length > 0) await note(redis, [0, ...values]);
}

export async function noteFinished(redis: Redis, manifests: Manifest[], indexSize: number): Promise<void> {
  const values = manifests.flatMap((manifest) => {
    const name = changeName(manifest);
    if (name === undefined) return [];
    const row = inboxRow(manifest);
    return toArguments({ ...manifest, accepted_at: manifest.run.accepted_at }, name, row && JSON.stringify(row));
  });
  if (values.length > 0) await note(redis, [indexSize, ...values]);
}

export interface OpenPulls {
  tenant: string;
  /** The forge's name, and the repository's address as its tasks give it. */
  forge: string;
  repo: string;
  numbers: number[];
}

/** Takes out the reviews of a repository's pull requests, but for those that are open. */
export async function keepOpenPulls(redis: Redis, { tenant, forge, repo, numbers }: OpenPulls): Promise<void> {
  const open = new Set(numbers.map(String));
  const pattern = `${hashOfRepo(repo)}*`;
  let cursor = "0";
  do {
    const [next, found] = await redis
      .hscan(`${PREFIX}asks:${tenant}`, cursor, "MATCH", pattern, "COUNT", 1000)
      .catch(throwUnavailable);
    const closed = found.filter((_, at) => {
      const labels = at % 2 === 0 ? readRow(found[at + 1] ?? "").labels : undefined;
      return labels?.forge === forge && labels.pull !== undefined && !open.has(labels.pull);
    });
    if (closed.length > 0) await close(redis, [tenant, ...closed]);
    cursor = next;
  } while (cursor !== "0");
}

/** Oldest first. `isShown` leaves out what the caller may not see. */
export async function inboxPage(
  redis: Redis,
  tenant: string,
  { limit = DEFAULT_PAGE, cursor, ...conditions }: ReviewFilter,
  isShown: (row: ReviewSummary) => Promise<boolean>,
): Promise<ReviewPage> {
  const reviews: ReviewSummary[] = [];
  let last = Buffer.from(cursor ?? "", "base64url").toString();
  for await (const [member, row] of waitingAfter(redis, tenant, last)) {
    if (!matchesFilter(row, conditions) || !(await isShown(row))) continue;
    if (reviews.length === limit) return { reviews, next_cursor: Buffer.from(last).toString("base64url") };
    reviews.push(row);
    last = member;
  }
  return { reviews, next_cursor: null };
}

async function* waitingAfter(redis: Redis, tenant: string, start: string): AsyncGenerator<[string, ReviewSummary]> {
  for (let after: string | undefined = start; after !== undefined; ) {
    const members: string[] = await redis
      .zrangebylex(`${PREFIX}asking:${tenant}`, `(${after}`, "+", "LIMIT", 0, READ_AT_ONCE)
      .catch(throwUnavailable);
    if (members.length === 0) return;
    const changes = members.map((member) => member.slice(-CHANGE_LENGTH));
    const rows = await redis.hmget(`${PREFIX}asks:${tenant}`, ...changes).catch(throwUnavailable);
    for (const [at, member] of members.entries()) if (rows[at]) yield [member, readRow(rows[at])];
    after = members.length === READ_AT_ONCE ? members.at(-1) : undefined;
  }
}

/** What has become of a finished review: the id of a later one of its change, or that its pull request was closed. */
export async function readSequel(redis: Redis, manifest: Manifest): Promise<{ latest?: string; closed?: true }> {
  const { id, tenant, task } = manifest;
  const name = changeName(manifest);
  if (name === undefined) return {};
  const change = changeKey(task, name);
  // In this order, a review that is replaced meanwhile does not look closed.
  const [isAsking, position] = await Promise.all([
    redis.hexists(`${PREFIX}asks:${tenant}`, change),
    redis.hget(`${PREFIX}latest:${tenant}`, change),
  ]).catch(throwUnavailable);
  if (position === null) return {};
  const latest = position.slice(position.indexOf("|") + 1, -HASH_LENGTH - 1);
  if (latest !== id) return { latest };
  const isIndexed = await redis.hexists(`${PREFIX}rows:${tenant}`, hashOf(id)).catch(throwUnavailable);
  return isIndexed && !isAsking && inboxRow(manifest) ? { closed: true } : {};
}
