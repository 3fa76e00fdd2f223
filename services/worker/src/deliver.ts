import { setImmediate } from "node:timers/promises";
import type { Report } from "@veto/core";
import { type Delivery, type Entry, persist, SUSPECT_AFTER } from "@veto/fleet";
import { runTask, type WorkerContext } from "./run-task.ts";

/** The one place in a process for a task that has been lost before. */
export interface Quarantine {
  taken: boolean;
}

const RETRY_MS = 2000;

/**
 * Runs each task of a delivery. Suspects run one at a time in this process, and report at once: one that kills its
 * worker then takes no other suspect with it.
 */
export async function deliver(
  context: WorkerContext,
  quarantine: Quarantine,
  delivery: Delivery,
): Promise<{ retryInMs: number } | undefined> {
  const { entries, claim, signal } = delivery;
  const reports: Report[] = [];
  let retry: { retryInMs: number } | undefined;
  const run = async (entry: Entry): Promise<void> => {
    signal.throwIfAborted();
    const result = await runTask(context, delivery, entry).catch((err: unknown) => {
      signal.throwIfAborted();
      context.fleet.service.log.warn({ err, ref: entry.ref }, "a task was handed back");
      return { retryInMs: RETRY_MS };
    });
    if ("retryInMs" in result) retry = result;
    else reports.push(result);
    // Timers get a turn between tasks, so that locks are renewed during a large batch.
    await setImmediate();
  };
  const send = async (): Promise<void> => {
    const batch = reports.splice(0);
    if (batch.length > 0) await persist(context.fleet, signal, () => claim.report(batch));
  };

  for (const entry of entries.filter(({ lost }) => lost < SUSPECT_AFTER)) await run(entry);
  await send();
  for (const entry of entries.filter(({ lost }) => lost >= SUSPECT_AFTER)) {
    // Waiting here would hold a slot for as long as the other suspect's tests run.
    if (quarantine.taken) return { retryInMs: RETRY_MS };
    quarantine.taken = true;
    try {
      if (await claim.start(entry)) await run(entry);
      await send();
    } finally {
      quarantine.taken = false;
    }
  }
  return retry;
}
