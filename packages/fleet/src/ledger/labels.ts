import type { Redis } from "ioredis";
import { z } from "zod";
import type { Fleet } from "../fleet.ts";
import { type QueueName, queueNameSchema } from "./layout.ts";
import { script } from "./lua.ts";
import { MOVES, ordersSchema } from "./moves.ts";

/** In: a worker's labels. Out: the queues that ask for no others, each of which now counts as served. */
const offer = script(
  z.array(queueNameSchema),
  `
local has, served = {}, {}
for _, label in ipairs(ARGV) do has[label] = true end
for _, queue in ipairs(call("HKEYS", P .. "labelled")) do
  local fits = true
  for label in string.gmatch(queue, "%+([^+]+)") do fits = fits and has[label] end
  if fits then
    even_when_full()
    call("HSET", P .. "labelled", queue, now)
    served[#served + 1] = queue
  end
end
return served`,
);

/** In: how long a task waits while no worker serves its queue. Out: orders, and the queues that are no longer needed. */
const expire = script(
  z.tuple([ordersSchema, z.array(queueNameSchema)]),
  `${MOVES}
even_when_full()
local wait_ms, seen, retired = tonumber(ARGV[1]), call("HGETALL", P .. "labelled"), {}
for at = 1, #seen, 2 do
  local queue = seen[at]
  if now - seen[at + 1] > wait_ms then
    local labels = string.gsub(string.sub(queue, 5), "%+", ", ")
    local why = "the policy asks for a worker with the labels " .. labels .. ", and none was running for " .. wait_ms / 1000 .. " s"
    if call("EXISTS", P .. "in:" .. queue) == 0 then
      call("HDEL", P .. "labelled", queue)
      call("DEL", line_key(queue))
      retired[#retired + 1] = queue
    end
    for _, ref in ipairs(call("ZRANGEBYSCORE", P .. "in:" .. queue, 0, string.format("%d", now - wait_ms), "LIMIT", 0, 1000)) do
      drop_job(queue, call("HGET", task_key(ref), "job"))
      move(ref, "finalize", 0, "unserved", why)
    end
  end
end
return { orders(), retired }`,
);

/** In: a queue. BullMQ's check for stalled jobs writes this field anew, even for a queue that was just removed. */
const tidy = script(
  z.null(),
  `if call("HEXISTS", P .. "labelled", ARGV[1]) == 0 then call("HDEL", bull_key(ARGV[1], "meta"), "opts.maxLenEvents") end`,
);

/** Says that a worker with these labels is running, busy or not. Returns the queues with labels that it should serve. */
export function offerLabels(redis: Redis, labels: string[]): Promise<QueueName[]> {
  return offer(redis, labels);
}

/** Sends to the finalizer the tasks for which no worker has been running. */
export async function expireUnserved({ redis, queues, settings }: Fleet): Promise<void> {
  const [orders, retired] = await expire(redis, [settings.workerWaitMs]);
  await queues.carryOut(orders);
  for (const queue of retired) await queues.retire(queue);
}

/** Removes what watching a queue has left in Redis, unless the queue is in use again. */
export async function tidyRetired(redis: Redis, queue: string): Promise<void> {
  await tidy(redis, [queue]);
}
