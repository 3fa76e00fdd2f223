import type { Pull } from "@veto/forge";
import type { Context } from "../context.ts";
import type { QueueExit } from "../metrics.ts";
import { findEntry } from "../state.ts";
import { acceptUpdate, leave } from "./queue.ts";

/** Takes a pull request out of whichever queue it is in, with those stacked on it, and says why in their comments. */
export function takeOut(context: Context, number: number, exit: QueueExit, why: string): void {
  const { state, metrics, log } = context;
  const { queue } = findEntry(state, number) ?? {};
  if (!queue) return;
  leave(queue, number);
  const tracked = state.pulls.get(number);
  if (tracked) tracked.note = `Taken out of the merge queue. ${why}`;
  metrics.exits.inc({ result: exit });
  log.info({ pull: number, result: exit }, "left the merge queue");
  for (const above of queue.entries.filter(({ below }) => below === number)) {
    takeOut(context, above.number, exit, "The pull request that it is stacked on was taken out.");
  }
}

/** An entry stands for one head and one base. Only what Veto itself does to them leaves it in the queue. */
export function followPull(context: Context, pull: Pull): void {
  const found = findEntry(context.state, pull.number);
  if (!found) return;
  const { branch, queue, entry } = found;
  if (pull.head === entry.updatedTo) acceptUpdate(queue, entry, pull.head);
  if (pull.branch === branch) entry.stackedOn = undefined;
  if (pull.head !== entry.head || pull.branch !== (entry.stackedOn ?? branch)) {
    takeOut(context, pull.number, "changed", "It has a new head or base.");
  } else if (pull.draft) takeOut(context, pull.number, "changed", "It is a draft again.");
}
