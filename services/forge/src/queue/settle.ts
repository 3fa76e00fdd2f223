import { code, ForgeError, type Pull, REQUEST_TIMEOUT_MS } from "@veto/forge";
import type { Context } from "../context.ts";
import { runSchema } from "../run.ts";
import { type Landing, land, type Queue } from "./queue.ts";

const REFUSALS = [403, 405, 409, 422];

interface Unsettled {
  branch: string;
  queue: Queue;
  landing: Landing;
  /** The branch's, as it was read before anything else. */
  tip: string;
}

/** Finds out what became of a landing, whether or not its answer arrived. */
export async function settleLanding(context: Context, unsettled: Unsettled): Promise<void> {
  const { queue, landing, tip } = unsettled;
  const isOverdue = Date.now() - landing.sentAtMs > REQUEST_TIMEOUT_MS;
  const pull = await context.repo.pull(landing.number);
  const hash = await findLandedCommit(context, unsettled, pull);
  if (hash === undefined) {
    // A push can no longer succeed once the branch has moved. A forge's merge moves it before it marks the pull request.
    const isOver = landing.commit ? tip !== landing.tip : pull?.state !== "open";
    if (isOver || isOverdue) Object.assign(queue, { landing: undefined, tip });
    return;
  }
  const giveUp = (err: unknown): false => {
    const isRefused = err instanceof ForgeError && REFUSALS.includes(err.status ?? 0);
    if (!isRefused && !isOverdue) throw err;
    context.log.warn({ err, pull: landing.number }, "a pull request that has landed cannot be marked as merged");
    return false;
  };
  const isStillOpen = pull?.state === "open" && pull.head === landing.head;
  const isMarked = isStillOpen
    ? await markMerged(context, unsettled, pull, hash).catch(giveUp)
    : pull?.state === "merged";
  // The other forges notice the push by themselves, a moment later.
  if (isStillOpen && !context.repo.markMerged && !isOverdue) return;
  await recordLanding(context, unsettled, { hash, isMarked });
}

async function findLandedCommit(
  { clone }: Context,
  { landing, tip }: Unsettled,
  pull: Pull | undefined,
): Promise<string | undefined> {
  const { commit, head, isAccepted } = landing;
  if (!commit) return pull?.state === "merged" && pull.head === head ? (pull.landedAs ?? tip) : undefined;
  return isAccepted || (tip !== landing.tip && (await clone.contains(tip, commit))) ? commit : undefined;
}

async function markMerged({ repo }: Context, { branch }: Unsettled, pull: Pull, hash: string): Promise<boolean> {
  if (!repo.markMerged) return false;
  // It has landed on the branch that it was queued for, even if it was turned to another in that moment.
  if (pull.branch !== branch) await repo.retarget(pull.number, branch);
  await repo.markMerged(pull, hash);
  return true;
}

async function recordLanding(
  context: Context,
  { branch, queue, landing, tip }: Unsettled,
  { hash, isMarked }: { hash: string; isMarked: boolean },
): Promise<void> {
  const { state, metrics, log, reviews, forge } = context;
  const { number, head, build, by = forge.account } = landing;
  const commit = await context.clone.commit(hash);
  const details = { head, branch, commit: hash };
  await reviews.audit({
    action: "queue.landed",
    by,
    pull: number,
    review: build.id,
    details,
    atMs: build.madeAtMs ?? landing.sentAtMs,
  });

  const entry = queue.entries.find((one) => one.number === number);
  const isAsTested = land(queue, landing, commit);
  if (tip !== landing.tip) queue.tip = tip;
  if (entry) metrics.wait.observe((Date.now() - entry.queuedAtMs) / 1000);
  metrics.exits.inc({ result: isAsTested ? "landed" : "landed_untested" });
  const about = { pull: number, commit: hash, id: build.id };
  if (isAsTested) log.info(about, "landed");
  else log.error(about, "the forge merged a tree that was not tested");
  const tracked = state.pulls.get(number);
  if (!tracked) return;
  const landed = `Landed as ${code(hash.slice(0, 10))}`;
  if (!isMarked) {
    tracked.note = `${code(head.slice(0, 10))} has landed as ${code(hash.slice(0, 10))}, but the forge has not marked this as merged.`;
    return;
  }
  Object.assign(tracked, { run: runSchema.parse(build), fault: undefined, pull: { ...tracked.pull, state: "merged" } });
  tracked.note = isAsTested
    ? `${landed}, with exactly the tree that this review tested.`
    : `${landed}, but **not with the tree that was tested**: its base changed while the forge was merging.`;
}
