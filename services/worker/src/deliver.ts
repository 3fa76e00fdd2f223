import type { Report } from "@veto/core";
import { type Delivery, persist, SUSPECT_AFTER, takingTurns, type Unfinished } from "@veto/fleet";
import type { WorkerContext } from "./context.ts";
import { runTask } from "./run-task.ts";

/** The one place in a process for a task that has been lost before. */
export interface Quarantine {
  taken: boolean;
}

const RETRY_MS = 2000;
const ROOM_SEEN_MS = 500;

/**
 * Runs each task of a job. A job that has lost workers is a suspect: a batch is split, and a single task runs with no
 * other suspect in this process, so that one which kills its worker takes none with it.
 */
export async function deliver(
  context: WorkerContext,
  quarantine: Quarantine,
  delivery: Delivery,
): Promise<Unfinished | undefined> {
  const { entries, claim } = delivery;
  if (entries.every(({ lost }) => lost < SUSPECT_AFTER)) return runAll(context, delivery);
  if (entries.length > 1) return claim.pass(entries, claim.queue).then(() => undefined);
  // Waiting here would hold a slot for as long as the other suspect's tests run.
  if (quarantine.taken) return { retryInMs: RETRY_MS };
  quarantine.taken = true;
  try {
    return await runAll(context, delivery);
  } finally {
    quarantine.taken = false;
  }
}

async function runAll(context: WorkerContext, delivery: Delivery): Promise<Unfinished | undefined> {
  const { entries, claim, signal } = delivery;
  const { fleet } = context;
  const reports: Report[] = [];
  let unfinished: Unfinished | undefined;
  const giveWay = takingTurns();
  for (const entry of entries) {
    signal.throwIfAborted();
    const result = await runTask(context, delivery, entry).catch((err: unknown) => {
      signal.throwIfAborted();
      fleet.service.log.warn({ err, ref: entry.ref }, "a task was handed back");
      return { retryInMs: RETRY_MS };
    });
    if (result && "checks" in result) reports.push(result);
    else unfinished = result ?? unfinished;
    await giveWay();
  }
  if (reports.length > 0) await persist(fleet, signal, () => claim.report(reports));
  // Diffs become reports faster than an idle monitor asks.
  await fleet.service.monitor.problems(["redis_room"], ROOM_SEEN_MS);
  return unfinished;
}
