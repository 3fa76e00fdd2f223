import type { Report } from "@veto/core";
import { type Delivery, type Entry, persist, SUSPECT_AFTER } from "@veto/fleet";
import { attempt, type Station } from "./attempt.ts";

/** Runs one step at a time. */
export type Quarantine = (step: () => Promise<void>) => Promise<void>;

export function createQuarantine(): Quarantine {
  let last: Promise<unknown> = Promise.resolve();
  return (step) => {
    const turn = last.then(step);
    last = turn.catch(() => undefined);
    return turn;
  };
}

/**
 * Attempts each task of a delivery. Tasks that have been lost before run one at a time in this process, and report at
 * once: one that kills its worker then takes no other suspect with it.
 */
export async function deliver(
  station: Station,
  quarantine: Quarantine,
  delivery: Delivery,
): Promise<{ retryInMs: number } | undefined> {
  const { entries, claim, signal } = delivery;
  const reports: Report[] = [];
  let retry: { retryInMs: number } | undefined;
  const run = async (entry: Entry): Promise<void> => {
    signal.throwIfAborted();
    const result = await attempt(station, delivery, entry);
    if ("retryInMs" in result) retry = result;
    else reports.push(result);
  };
  const send = async (): Promise<void> => {
    const batch = reports.splice(0);
    if (batch.length > 0) await persist(station.fleet, signal, () => claim.report(batch));
  };

  for (const entry of entries.filter(({ lost }) => lost < SUSPECT_AFTER)) await run(entry);
  await send();
  for (const entry of entries.filter(({ lost }) => lost >= SUSPECT_AFTER)) {
    await quarantine(async () => {
      // One that has been cancelled while it waited is no longer ours to start.
      if (!(await claim.start(entry))) return;
      await run(entry);
      await send();
    });
  }
  return retry;
}
