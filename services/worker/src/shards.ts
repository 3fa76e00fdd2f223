import { randomUUID } from "node:crypto";
import { idleSlots, persist, runQueueOf, type ShardJob, SharedRun, shardQueueFor } from "@veto/fleet";
import { orderSchema, type Peers } from "@veto/review";
import { accessOf } from "./access.ts";
import type { WorkerContext } from "./context.ts";

/** The other workers, as a review of this tenant sees them. Where Redis refuses, it does its runs itself. */
export function peersOf({ fleet }: WorkerContext, tenant: string, signal: AbortSignal): Peers {
  const { redis, queues, settings } = fleet;
  const blobs = () => fleet.store().tenant(tenant).blobs;
  return {
    idle: (labels) => idleSlots(redis, tenant, labels).catch(() => 0),
    async offer(order, labels) {
      const shared = new SharedRun(redis, randomUUID(), settings.lockMs);
      const job = {
        tenant,
        order: await persist(fleet, signal, () => blobs().put(Buffer.from(JSON.stringify(order)))),
      };
      try {
        await shared.open();
        await queues.offer(shardQueueFor(runQueueOf(labels)), shared.id, job);
      } catch (err) {
        fleet.service.log.debug({ err }, "a shard was not offered");
        return undefined;
      }
      return {
        async poll(withdraws) {
          const answer = await shared.poll(withdraws).catch(() => "withdrawn" as const);
          if (typeof answer === "string") return answer;
          const result = await persist(fleet, signal, () => blobs().get(answer.blob));
          return result ? { result, worker: answer.worker } : "withdrawn";
        },
      };
    },
  };
}

/** Does one run for another worker's review, under this worker's own limits on what it may fetch. */
export async function runShard(
  context: WorkerContext,
  { tenant, order: digest }: ShardJob,
  take: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { blobs } = context.fleet.store().tenant(tenant);
  const order = orderSchema.parse(JSON.parse(new TextDecoder().decode(await blobs.get(digest))));
  const access = await accessOf(context, order.assignment, signal);
  if ("refusal" in access) return undefined;
  const result = await (await context.checker()).carryOut(order, { ...access, resolved: order.resolved }, take);
  // A run that failed as the disk filled says nothing about the change.
  const { disk } = await context.fleet.service.monitor.problems(["disk"], 0);
  return result && !disk ? blobs.put(result) : undefined;
}
