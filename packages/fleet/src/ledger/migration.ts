// The first release kept its tasks in queues of its own, under `veto:v1:`, and could not run on Redis Cluster.
import { z } from "zod";
import type { Fleet } from "../fleet.ts";
import { throwUnavailable } from "../redis/script.ts";
import { PREFIX } from "./layout.ts";
import { script } from "./lua.ts";
import { MOVES, ordersSchema } from "./moves.ts";

const OLD = "veto:v1:";
const PAGE = 500;

/** In: a tenant. Takes a page of its tasks from the old queues. Out: how many, and orders. */
const moveTasks = script(
  z.tuple([z.int(), ordersSchema]),
  `${MOVES}
even_when_full()
local OLD, tenant = "${OLD}", ARGV[1]
local positions = call("ZRANGE", OLD .. "open:" .. tenant, 0, ${PAGE - 1})
for _, position in ipairs(positions) do
  local ref = tenant .. ":" .. hash_of(position)
  local old = OLD .. "task:" .. ref
  local queue, rank, series, since, body = unpack(call("HMGET", old, "queue", "priority", "series", "since", "body"))
  call("ZREM", OLD .. "open:" .. tenant, position)
  if queue then
    if call("RENAMENX", old, task_key(ref)) == 0 then
      call("DEL", old)
    else
      call("HDEL", task_key(ref), "ticket", "holder", "started", "left")
      call("HINCRBY", P .. "bytes", tenant, #(body or ""))
      call("ZADD", P .. "open:" .. tenant, "0", position)
      if series then call("SADD", P .. "series:" .. tenant .. ":" .. series, ref) end
      enqueue(ref, position, queue, rank, weight_of(body or ""), "since", since)
    end
  end
end
return { #positions, orders() }`,
);

/** In: a tenant. Moves a page of its finished reviews. Out: how many. */
const moveRows = script(
  z.int(),
  `
even_when_full()
local OLD, tenant = "${OLD}", ARGV[1]
local popped = call("ZPOPMIN", OLD .. "done:" .. tenant, ${PAGE})
for at = 1, #popped, 2 do
  local hash = hash_of(popped[at])
  local row = call("HGET", OLD .. "rows:" .. tenant, hash)
  call("HDEL", OLD .. "rows:" .. tenant, hash)
  if row and call("HSETNX", P .. "rows:" .. tenant, hash, row) == 1 then call("ZADD", P .. "done:" .. tenant, "0", popped[at]) end
end
call("HSETNX", P .. "bytes", tenant, 0)
return #popped / 2`,
);

/** In: the names of hashes of counts, or of token buckets. Each keeps its expiry, and counts are added to any that are there. */
const moveCounts = script(
  z.null(),
  `
even_when_full()
for _, name in ipairs(ARGV) do
  local old, new = "${OLD}" .. name, P .. name
  if call("EXISTS", old) == 1 and call("RENAMENX", old, new) == 0 then
    local fields = call("HGETALL", old)
    for at = 1, #fields, 2 do
      if string.find(fields[at], ":") then call("HINCRBY", new, fields[at], fields[at + 1]) end
    end
    call("DEL", old)
  end
end`,
);

/** In: the old keys. */
const finish = script(
  z.null(),
  `
even_when_full()
call("SET", P .. "migrated", now)
for _, name in ipairs(ARGV) do call("DEL", "${OLD}" .. name) end`,
);

/** Moves what the first release left, whose services must have stopped. Any number of services may do so at once. */
export async function migrate({ redis, queues, connection, service }: Fleet): Promise<void> {
  if (connection.address.seeds) return;
  const [isMigrated, hasMore] = await Promise.all(
    [`${PREFIX}migrated`, `${OLD}bytes`].map((key) => redis.exists(key).catch(throwUnavailable)),
  );
  if (isMigrated && !hasMore) return;
  const names: string[] = [];
  for await (const keys of redis.scanStream({ match: `${OLD}*`, count: 1000 })) {
    names.push(...keys.map((key: string) => key.slice(OLD.length)).filter((name: string) => !name.startsWith("task:")));
  }
  const tenantsIn = (set: string): string[] =>
    names.flatMap((name) => (name.startsWith(set) ? name.slice(set.length) : []));
  const counts = names.filter((name) => /^(stats|rate):/.test(name));
  await moveCounts(redis, counts);
  for (const tenant of tenantsIn("done:")) while ((await moveRows(redis, [tenant])) === PAGE);
  let tasks = 0;
  for (const tenant of tenantsIn("open:")) {
    for (let moved = PAGE; moved === PAGE; tasks += moved) {
      const [count, orders] = await moveTasks(redis, [tenant]);
      await queues.carryOut(orders);
      moved = count;
    }
  }
  await finish(redis, names);
  if (tasks > 0) service.log.info({ tasks }, "moved the tasks of the first release");
}
