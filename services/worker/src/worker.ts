import { hostname } from "node:os";
import { join } from "node:path";
import type { Assignment } from "@veto/core";
import {
  announceWorker,
  Consumer,
  type Fleet,
  type Part,
  probeRoomForReports,
  type QueueName,
  ShardConsumer,
  Slots,
  shardQueueFor,
  subscribe,
} from "@veto/fleet";
import { type Checker, createChecker } from "@veto/review";
import { openSandbox, sandboxOptions } from "@veto/sandbox";
import { deliver } from "./deliver.ts";
import { diskProbeThatMakesRoom } from "./disk.ts";
import { serveLabels } from "./labelled.ts";
import { createMetrics, exportSlots } from "./metrics.ts";
import { runShard } from "./shards.ts";
import { SlowFetches } from "./slow-fetches.ts";

export interface WorkerOptions {
  /** How many reviews may run commands at once. */
  concurrency: number;
  unsafeNoSandbox?: boolean;
}

/** Reading diffs keeps one core busy. A second slot only overlaps that with waiting for Redis or the store. */
const INSPECT_SLOTS = 2;

/** Takes tasks from the queues that its labels allow. It refuses to start without a working sandbox. */
export async function startWorker(
  fleet: Fleet,
  { concurrency, unsafeNoSandbox = false }: WorkerOptions,
): Promise<Part> {
  const { settings, env, service } = fleet;
  const name = `${hostname()}:${process.pid}`;
  const sandbox = await openSandbox(sandboxOptions(env, { unsafeNoSandbox }));
  if (unsafeNoSandbox) service.log.warn("--unsafe-no-sandbox: changes run on this host, unconfined");
  if (!settings.allowedRepos?.length)
    service.log.warn("VETO_ALLOWED_REPOS is not set, so no repository will be fetched");
  service.monitor.watch("disk", diskProbeThatMakesRoom(settings));
  service.monitor.watch("redis_room", () => probeRoomForReports(fleet));
  const metrics = createMetrics(service.registry);

  // It depends on what Redis says of itself, so it waits for the first task.
  let opened: Checker | undefined;
  const checker = async (): Promise<Checker> => {
    if (opened) return opened;
    const refusal = await networkRefusal(fleet);
    opened ??= createChecker({
      cacheFolder: join(settings.dataFolder, "cache"),
      cacheBytes: settings.cacheBytes,
      sandbox: async () => sandbox,
      worker: name,
      labels: settings.labels,
      env,
      caps: settings.caps,
      allowedImages: settings.allowedImages ?? [],
      networkRefusal: refusal,
      onCache: (cache, hit) => metrics.caches.inc({ cache, result: hit ? "hit" : "miss" }),
    });
    return opened;
  };
  const running = new Set<Assignment>();
  const presence = announceWorker(fleet.redis, () => ({
    name,
    labels: settings.labels,
    slots: concurrency,
    reviews: Array.from(running, ({ tenant, id }) => ({ tenant, id })),
  }));
  const quarantine = { taken: false };
  const slots = { inspect: new Slots(INSPECT_SLOTS), run: new Slots(concurrency) };
  const slowFetches = new SlowFetches(service, concurrency);
  const shared = { fleet, name, metrics, running, checker, slowFetches };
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
  // The consumers' own patrols would notice too, a second later.
  const cancellations = subscribe(fleet.connection, "cancelled", () => {
    for (const { reviews } of [unlabelled, ...labelled.consumers()]) reviews.confirmClaims().catch(() => undefined);
  });
  return {
    async stop() {
      await Promise.all([consumers.inspect.stop(), unlabelled.stop(), labelled.stop()]);
      await Promise.all([cancellations.stop(), presence.stop()]);
      await opened?.close();
    },
  };
}

/** A networked bootstrap shares this worker's network, and whoever can write to Redis can get a report signed. */
async function networkRefusal({ settings, connection }: Fleet): Promise<string | undefined> {
  if (!settings.allowNetwork) return "the operator has set VETO_NETWORK=deny";
  if (await connection.isOpenToNetwork())
    return "Redis takes commands without a password; give it one, or put it on a unix socket";
  return undefined;
}
