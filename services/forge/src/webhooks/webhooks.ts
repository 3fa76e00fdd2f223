import { type Fleet, onBroadcast, type Part, readEvents, within } from "@veto/fleet";
import { type Endpoint, Endpoints, isWebhookAllowed } from "@veto/forge";
import { type Job, Queue, UnrecoverableError, Worker } from "bullmq";
import { z } from "zod";
import type { ForgeMetrics } from "../metrics.ts";
import { repeatOnWakeup } from "../wakeup.ts";
import { deliver } from "./deliver.ts";

const QUEUE = "webhooks";
const PREFIX = "veto:{webhooks}";
const CURSORS = `${PREFIX}:cursors`;
/** With the default backoff of 2 s, the last attempt is made after 18 hours. */
const ATTEMPTS = 16;
const CONCURRENCY = 32;
const PAGE = 200;
const POLL_MS = 10_000;
const CLOSE_MS = 2000;

const jobSchema = z.object({ endpoint: z.string(), body: z.string() });

/** Makes a job of each event for each endpoint of its tenant, and delivers the jobs. */
export function startWebhooks(fleet: Fleet, metrics: ForgeMetrics): Part {
  const { redis, settings, service } = fleet;
  const endpoints = new Endpoints(fleet);
  const note = (err: unknown): void => service.log.debug({ err }, "the queue of webhooks had an error");
  let known: Endpoint[] = [];
  let bull: { queue: Queue; stop(): Promise<void> } | undefined;

  async function attempt(job: Job): Promise<void> {
    const { endpoint: id, body } = jobSchema.parse(job.data);
    const endpoint = await endpoints.get(id);
    if (!endpoint) return;
    const isAllowed = isWebhookAllowed(endpoint.info.url, settings.allowedWebhooks);
    const failure = isAllowed
      ? await deliver(endpoint.info.url, await endpoints.secretOf(endpoint), `msg_${job.id}`, body)
      : "the address is outside VETO_ALLOWED_WEBHOOKS";
    if (failure === undefined) return metrics.deliveries.inc({ result: "delivered" });
    const isLast = !isAllowed || job.attemptsMade + 1 >= ATTEMPTS;
    metrics.deliveries.inc({ result: isLast ? "failed" : "retried" });
    service.log.warn(
      { webhook: id, attempt: job.attemptsMade + 1, failure },
      isLast ? "a delivery was given up" : "a delivery failed",
    );
    throw isLast ? new UnrecoverableError(failure) : new Error(failure);
  }

  /** A fleet with no webhook pays for no queue. */
  function open(): NonNullable<typeof bull> {
    const link = fleet.connection.open();
    const common = { connection: link, prefix: PREFIX, skipVersionCheck: true };
    const queue = new Queue(QUEUE, common).on("error", note);
    const { lockMs } = settings;
    const timing = { lockDuration: lockMs, stalledInterval: lockMs / 2, maxStalledCount: ATTEMPTS };
    const worker = new Worker(QUEUE, attempt, { ...common, ...timing, concurrency: CONCURRENCY }).on("error", note);
    return {
      queue,
      async stop() {
        // BullMQ's own close has no deadline. A job that it leaves behind comes back when its lock runs out.
        await within(CLOSE_MS, Promise.all([worker.close(true), queue.close()])).catch(note);
        link.disconnect();
      },
    };
  }

  /** The jobs are added before the cursor moves. A job's id keeps a kill, or a second service, from doubling it. */
  async function fanOut(queue: Queue, { info, since }: Endpoint): Promise<void> {
    for (let after = (await redis.hget(CURSORS, info.id)) ?? since; ; ) {
      const { entries, hasGap } = await readEvents(redis, info.tenant, after, PAGE);
      if (hasGap) metrics.deliveries.inc({ result: "failed" });
      const last = entries.at(-1);
      if (!last) return;
      const jobs = entries.map(({ cursor, event }) => ({
        name: event.type,
        data: { endpoint: info.id, body: JSON.stringify(event) },
        opts: {
          jobId: `${info.id}_${cursor}`,
          attempts: ATTEMPTS,
          backoff: { type: "exponential", delay: settings.backoffMs },
          removeOnComplete: { age: 3600, count: 10_000 },
          removeOnFail: { count: 1000 },
        },
      }));
      await within(POLL_MS, queue.addBulk(jobs));
      await redis.hset(CURSORS, info.id, last.cursor);
      after = last.cursor;
    }
  }

  const fanning = repeatOnWakeup(
    POLL_MS,
    async () => {
      for (const endpoint of known) {
        bull ??= open();
        await fanOut(bull.queue, endpoint);
      }
    },
    note,
  );
  const reloading = repeatOnWakeup(
    POLL_MS,
    async () => {
      known = await endpoints.all();
      fanning.wake();
    },
    note,
  );
  const parts = [
    onBroadcast(fleet.connection, "connections", reloading.wake),
    onBroadcast(fleet.connection, "finished", fanning.wake),
    reloading,
    fanning,
  ];
  return {
    async stop() {
      await Promise.all(parts.map((part) => part.stop()));
      await bull?.stop();
    },
  };
}
