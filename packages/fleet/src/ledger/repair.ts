import { z } from "zod";
import type { Fleet } from "../fleet.ts";
import { script } from "./lua.ts";
import { MOVES, ordersSchema } from "./moves.ts";

/** A job that has been in the outbox for less is probably being added just now. */
const OUTBOX_GRACE_MS = 2000;
const TASKS_A_ROUND = 500;

/** In: a cursor in the outbox, and the number of this round. Out: the next cursor, and orders. */
const repair = script(
  z.tuple([z.string(), ordersSchema]),
  `${MOVES}
even_when_full()
local cursor, unsent = unpack(call("HSCAN", P .. "outbox", ARGV[1], "COUNT", 1000))
for at = 2, #unsent, 2 do
  if now - cjson.decode(unsent[at]).at > ${OUTBOX_GRACE_MS} then table.insert(to_add, unsent[at]) end
end

for _, queue in ipairs({ "inspect", "run", "finalize", unpack(call("HKEYS", P .. "labelled")) }) do
  local key, has_job = P .. "in:" .. queue, {}
  local from = ARGV[2] % math.max(1, math.ceil(call("ZCARD", key) / ${TASKS_A_ROUND})) * ${TASKS_A_ROUND}
  for _, ref in ipairs(call("ZRANGE", key, from, from + ${TASKS_A_ROUND - 1})) do
    local job = call("HGET", task_key(ref), "job")
    has_job[job] = has_job[job] or call("EXISTS", bull_key(queue, job)) + call("HEXISTS", P .. "outbox", queue .. ":" .. job)
    if has_job[job] == 0 then move(ref, queue, weight_of(call("HGET", task_key(ref), "body") or "")) end
  end
end

for _, tenant in ipairs(call("HKEYS", P .. "caps")) do to_wake[tenant] = true end
return { cursor, orders() }`,
);

/**
 * Returns one round of a duty: to add the jobs that a crash left in the outbox, to replace those that someone removed
 * from BullMQ, and to wake the tasks whose tenant has a slot again.
 */
export function createRepair({ redis, queues }: Fleet): () => Promise<void> {
  let [cursor, round] = ["0", 0];
  return async () => {
    const [next, orders] = await repair(redis, [cursor, round++]);
    cursor = next;
    await queues.carryOut(orders);
  };
}
