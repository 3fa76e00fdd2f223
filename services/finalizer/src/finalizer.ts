import type { Signer } from "@veto/attest";
import { type Manifest, messageOf, type Report } from "@veto/core";
import {
  appendEvents,
  Completion,
  Consumer,
  type Delivery,
  type Entry,
  exportQueueGauges,
  type Fleet,
  isOutage,
  type Part,
  queueOf,
  Slots,
  startSweeper,
  type Unfinished,
} from "@veto/fleet";
import { finalize } from "./finalize.ts";
import { createReviewCounter } from "./metrics.ts";
import { failureReport, lacksChecks, reportOf } from "./reports.ts";
import { createSeriesOrder } from "./series-order.ts";
import { loadSigner } from "./signing-key.ts";

/** While one batch waits for the disk, the next is signed. */
const BATCHES_AT_ONCE = 8;
const RETRY_MS = 2000;

/** Turns reports into stored manifests, and sweeps the queues. */
export async function startFinalizer(fleet: Fleet): Promise<Part> {
  exportQueueGauges(fleet);
  const count = createReviewCounter(fleet.service.registry);
  const { log, monitor } = fleet.service;
  const signer = await loadSigner(fleet.env);
  monitor.watch("key", publishOnce(fleet, signer));
  await monitor.problems(["key"]);
  const completion = new Completion(fleet.redis, fleet.settings.indexSize);
  const inOrder = createSeriesOrder();

  async function handle(delivery: Delivery): Promise<Unfinished | undefined> {
    const takenAtMs = Date.now();
    const outdated = delivery.entries.filter(
      (entry) => entry.faults + 1 < fleet.settings.attempts && lacksChecks(entry),
    );
    const entries = delivery.entries.filter((entry) => !outdated.includes(entry));
    for (const entry of outdated) {
      const { id, tenant, task } = entry.assignment;
      log.warn({ id, tenant }, "a report lacks a check, so its task is reviewed again");
      await delivery.claim.pass([{ ...entry, faults: entry.faults + 1 }], queueOf(task));
    }
    const manifests = await inOrder(entries, () => finalizeAll(entries, fleet, signer));
    await appendEvents(fleet.redis, manifests, fleet.settings.indexSize);
    const finished = await completion.finish(manifests);
    for (const manifest of finished) {
      count(manifest);
      const { id, tenant, kind, outcome, reasons } = manifest;
      fleet.service.tracer?.signed(manifest, takenAtMs);
      log.info({ id, tenant, kind, outcome, reasons: reasons.map(({ code }) => code) }, "complete");
    }
    return manifests.length < entries.length ? { retryInMs: RETRY_MS } : undefined;
  }

  const slots = new Slots(BATCHES_AT_ONCE);
  const parts = [
    new Consumer(fleet, { queue: "finalize", slots, needs: ["store", "key"], handle }),
    startSweeper(fleet),
  ];
  return { stop: async () => void (await Promise.all(parts.map((part) => part.stop()))) };
}

function publishOnce(fleet: Fleet, signer: Signer): () => Promise<void> {
  let published = false;
  return async () => {
    if (!published) await fleet.store().publishKey(signer);
    published = true;
  };
}

/** The manifests that could be stored. When a batch fails its tasks go one by one, so that one bad task holds up no other. */
async function finalizeAll(entries: Entry[], fleet: Fleet, signer: Signer): Promise<Manifest[]> {
  const { log, monitor } = fleet.service;
  const store = async (reports: Report[]): Promise<Manifest[]> =>
    (await finalize(reports, { store: fleet.store(), signer })).map(({ manifest }) => manifest);
  try {
    return await store(entries.map(reportOf));
  } catch {
    await monitor.require(["store"], 0);
  }
  const manifests: Manifest[] = [];
  for (const entry of entries) {
    try {
      const stored = await store([reportOf(entry)]).catch((error: unknown) => {
        if (isOutage(error)) throw error;
        return store([failureReport(entry, `the report cannot be signed: ${messageOf(error)}`)]);
      });
      manifests.push(...stored);
    } catch (err) {
      log.error({ err, ref: entry.ref }, "a manifest cannot be stored, and is tried again");
    }
  }
  return manifests;
}
