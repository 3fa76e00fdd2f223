import { hostname } from "node:os";
import type { Assignment } from "@veto/core";
import {
  announceWorker,
  Consumer,
  type Fleet,
  onBroadcast,
  type Part,
  probeRoomForReports,
  type QueueName,
  ShardConsumer,
  Slots,
  shardQueueFor,
} from "@veto/fleet";
import type { Checker } from "@veto/review";
import { prepareChecker } from "./checker.ts";
import { deliver } from "./deliver.ts";
import { diskProbeThatMakesRoom } from "./disk.ts";
import { serveLabels } from "./labelled.ts";
import { createMetrics, exportSlots } from "./metrics.ts";
import { ReuseAudits } from "./reuse-audits.ts";
import { runShard } from "./shards.ts";
import { SlowFetches } from "./slow-fetches.ts";

export interface WorkerOptions {
  /** How many reviews may run commands at once. */
  concurrency: number;
  unsafeNoSandbox?: boolean;
  /** Takes the place of the checks and their sandbox, so that a load test can put many workers on one machine. */
  standIn?: Checker;
}

/** Reading diffs keeps one core busy. More slots only overlap that with waiting for Redis or the store. */
const INSPECT_SLOTS = 4;

/** Takes tasks from the queues that its labels allow. It refuses to start without a working sandbox. */
export async function startWorker(
  fleet: Fleet,
  { concurrency, unsafeNoSandbox = false, standIn }: WorkerOptions,
): Promise<Part> {
  const { settings, service } = fleet;
  const name = `${hostname()}:${process.pid}`;
  const metrics = createMetrics(service.registry);
  const checkers = standIn
    ? { get: async () => standIn, close: () => standIn.close() }
    : await prepareChecker({ fleet, name, metrics }, unsafeNoSandbox);
  if (!settings.allowedRepos?.length)
    service.log.warn("VETO_ALLOWED_REPOS is not set, so no repository will be fetched");
  const slots = { inspect: new Slots(INSPECT_SLOTS), run: new Slots(concurrency) };
  const audits = new ReuseAudits({ fleet, metrics, checker: checkers.get }, slots.run);
  service.monitor.watch("disk", diskProbeThatMakesRoom(settings));
  service.monitor.watch("redis_room", () => probeRoomForReports(fleet));

  const running = new Set<Assignment>();
  const presence = announceWorker(fleet.redis, () => ({
    name,
    labels: settings.labels,
    slots: concurrency,
    reviews: Array.from(running, ({ tenant, id }) => ({ tenant, id })),
  }));
  const quarantine = { taken: false };
  const slowFetches = new SlowFetches(service, concurrency);
  const shared = { fleet, name, metrics, running, checker: checkers.get, slowFetches, audits };
  const consume = (queue: QueueName): Consumer => {
    const kind = queue === "inspect" ? queue : "run";
    return new Consumer(fleet, {
      queue,
      slots: slots[kind],
      needs: ["store", "disk", "redis_room"],
      handle: (delivery) => deliver({ ...shared, queue: kind }, quarantine, delivery),
    });
  };
  const serve = (queue: QueueName): Part & { reviews: Consumer } => {
    const reviews = consume(queue);
    const shards = new ShardConsumer(fleet, {
      queue: shardQueueFor(queue),
      slots: slots.run,
      worker: name,
      handle: (...shard) => runShard({ ...shared, queue: "run" }, ...shard),
    });
    return { reviews, stop: async () => void (await Promise.all([reviews.stop(), shards.stop()])) };
  };
  const [unlabelled, labelled] = [serve("run"), serveLabels(fleet, serve)];
  const consumers = { inspect: consume("inspect"), run: unlabelled.reviews };
  exportSlots(service.registry, consumers);
  // The consumers' own patrols would notice too, within two seconds.
  const cancellations = onBroadcast(fleet.connection, "cancelled", () => {
    for (const { reviews } of [unlabelled, ...labelled.consumers()]) reviews.confirmClaims().catch(() => undefined);
  });
  return {
    async stop() {
      await Promise.all([audits.stop(), consumers.inspect.stop(), unlabelled.stop(), labelled.stop()]);
      await Promise.all([cancellations.stop(), presence.stop()]);
      await checkers.close();
    },
  };
}
