import type { Context } from "../context.ts";
import type { QueueExit } from "../metrics.ts";
import type { Tracked } from "../state.ts";
import { leave } from "./queue.ts";

/** Takes a pull request out of whichever queue it is in, and says why in its comment. */
export function takeOut({ state, metrics, log }: Context, tracked: Tracked, exit: QueueExit, why: string): void {
  const { number } = tracked.pull;
  for (const queue of state.queues.values()) {
    if (!leave(queue, number)) continue;
    tracked.note = `Taken out of the merge queue. ${why}`;
    metrics.exits.inc({ result: exit });
    log.info({ pull: number, result: exit }, "left the merge queue");
  }
}
