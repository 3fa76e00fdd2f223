import { Worker, type WorkerOptions } from "bullmq";
import type { Fleet } from "../fleet.ts";
import { tidyRetired } from "../ledger/labels.ts";
import { BULLMQ_PREFIX, PREFIX, QUEUES } from "../ledger/layout.ts";
import { type Part, repeat, within } from "../service/index.ts";

const FOLLOW_MS = 1000;

/**
 * Has BullMQ put back the jobs whose locks have run out. Consumers leave that to this, since a thousand of them would
 * each ask twice a second, and a busy one would not ask at all. Any number of processes may run it.
 */
export function startRecovery({ connection, redis, settings, service }: Fleet): Part {
  const link = connection.open();
  const options: WorkerOptions = {
    connection: link,
    prefix: BULLMQ_PREFIX,
    autorun: false,
    stalledInterval: Math.round(settings.lockMs / 16),
    // A job that BullMQ failed would have no manifest. Its handler reads the count, and reports instead.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    skipVersionCheck: true,
  };
  const note = (err: unknown): void => service.log.debug({ err }, "stalled jobs were not looked for");
  const watchers = new Map<string, Worker>();
  const forget = async (queue: string, watcher: Worker): Promise<void> => {
    watchers.delete(queue);
    await within(FOLLOW_MS, watcher.close(true)).catch(note);
  };
  const follow = async (): Promise<void> => {
    const queues = [...QUEUES, ...(await within(FOLLOW_MS, redis.hkeys(`${PREFIX}labelled`)))];
    for (const [queue, watcher] of watchers) {
      if (queues.includes(queue)) continue;
      await forget(queue, watcher);
      // On the watcher's own link, so that it follows a check that is still on its way.
      await within(FOLLOW_MS, tidyRetired(link, queue));
    }
    for (const queue of queues) {
      if (watchers.has(queue)) continue;
      const watcher = new Worker(queue, null, options).on("error", note);
      watchers.set(queue, watcher);
      watcher.startStalledCheckTimer().catch(note);
    }
  };
  const following = repeat(FOLLOW_MS, follow, note);
  return {
    async stop() {
      await following.stop();
      await Promise.all(Array.from(watchers, (entry) => forget(...entry)));
      link.disconnect();
    },
  };
}
