import { type Fleet, onBroadcast, type Part, readEvents, repeat, watchKeysOf } from "@veto/fleet";
import { type Endpoint, Endpoints, isWebhookAllowed } from "@veto/forge";
import { type Repeating, repeatWhileHolding } from "../holding.ts";
import type { Lease } from "../lease.ts";
import type { ForgeMetrics } from "../metrics.ts";
import { deliver, type Failure } from "./deliver.ts";
import { readEarlierQueue } from "./migrate.ts";
import { type Delivery, dueDeliveries, MOST_HELD, noteAttempt, type Outbox, outboxSchema } from "./outbox.ts";

const RELOAD_MS = 10_000;
const FIELD = "outbox";

/** Gives each endpoint a sender of its own, so that one that is slow or silent holds up no other. */
export function startWebhooks(fleet: Fleet, metrics: ForgeMetrics): Part {
  const endpoints = new Endpoints(fleet);
  const senders = new Map<string, Repeating>();

  async function reload(): Promise<void> {
    const live = (await endpoints.all()).filter(({ info }) => !info.disabled_at);
    for (const [id, sender] of [...senders].filter(([known]) => !live.some(({ info }) => info.id === known))) {
      await sender.stop();
      senders.delete(id);
      await fleet.redis.del(watchKeysOf(leaseKey(id)).state);
    }
    for (const endpoint of live) {
      if (!senders.has(endpoint.info.id)) senders.set(endpoint.info.id, startSender(fleet, metrics, endpoint));
    }
  }

  const wakeAll = (): void => {
    for (const sender of senders.values()) sender.wake();
  };
  const reloading = repeat(RELOAD_MS, reload, (err) => fleet.service.log.debug({ err }, "the webhooks cannot be read"));
  const parts = [
    onBroadcast(fleet.connection, "connections", reloading.wake),
    onBroadcast(fleet.connection, "finished", wakeAll),
    onBroadcast(fleet.connection, "audited", wakeAll),
    reloading,
  ];
  return {
    async stop() {
      await Promise.all(parts.map((part) => part.stop()));
      await Promise.all([...senders.values()].map((sender) => sender.stop()));
    },
  };
}

function leaseKey(id: string): string {
  return `webhook-${id}`;
}

function startSender(fleet: Fleet, metrics: ForgeMetrics, endpoint: Endpoint): Repeating {
  const { redis, settings, service } = fleet;
  const { id, tenant, url, events } = endpoint.info;
  const endpoints = new Endpoints(fleet);
  const stopping = new AbortController();
  let isGone = false;

  async function takeEvents(outbox: Outbox): Promise<void> {
    const room = MOST_HELD - outbox.held.length;
    if (room <= 0) return;
    const { entries, hasGap } = await readEvents(redis, tenant, outbox.cursor, room, events);
    if (hasGap && entries.length > 0) metrics.deliveries.inc({ result: "failed" });
    for (const { cursor, event } of entries) {
      outbox.held.push({ id: `msg_${id}_${cursor}`, body: JSON.stringify(event), attempts: 0, dueMs: 0 });
      outbox.cursor = cursor;
    }
  }

  async function attempt(outbox: Outbox, delivery: Delivery, secret: string): Promise<void> {
    const failure: Failure | undefined = isWebhookAllowed(url, settings.allowedWebhooks)
      ? await deliver({ url, secret, signal: stopping.signal }, delivery)
      : { why: "the address is outside VETO_ALLOWED_WEBHOOKS" };
    if (failure && stopping.signal.aborted) return;
    const noted = noteAttempt(outbox, delivery, failure, { nowMs: Date.now(), backoffMs: settings.backoffMs });
    const result = failure?.isGone ? "failed" : noted;
    metrics.deliveries.inc({ result });
    if (!failure) return;
    const about = { webhook: id, attempt: delivery.attempts, failure: failure.why };
    service.log.warn(about, result === "failed" ? "a delivery was given up" : "a delivery failed");
    if (failure.isGone) await endpoints.disable(endpoint);
    isGone ||= failure.isGone === true;
  }

  async function begin(lease: Lease, saved: Map<string, string>): Promise<() => Promise<boolean>> {
    const secret = await endpoints.secretOf(endpoint);
    const json = saved.get(FIELD);
    const earlier = json === undefined ? await readEarlierQueue(fleet, id) : undefined;
    const outbox = earlier
      ? { cursor: earlier.cursor ?? endpoint.since, held: earlier.held, failuresInRow: 0, pausedUntilMs: 0 }
      : outboxSchema.parse(JSON.parse(json ?? ""));
    const save = () => lease.save(new Map([[FIELD, JSON.stringify(outbox)]]));
    await save();
    await earlier?.forget();
    return async () => {
      await takeEvents(outbox);
      const due = isGone || stopping.signal.aborted ? [] : dueDeliveries(outbox, Date.now());
      await Promise.all(due.map((delivery) => attempt(outbox, delivery, secret)));
      await save();
      return due.length > 0;
    };
  }

  const end = (err?: unknown): void =>
    void (err && service.log.debug({ err, webhook: id }, "a webhook's sender starts again"));
  const loop = repeatWhileHolding(fleet, leaseKey(id), { begin, end });
  return {
    wake: loop.wake,
    stop() {
      stopping.abort();
      return loop.stop();
    },
  };
}
