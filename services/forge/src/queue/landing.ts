import { code, REQUEST_TIMEOUT_MS } from "@veto/forge";
import type { Context } from "../context.ts";
import { writeStatus } from "../pulls/publish.ts";
import { readPull } from "../pulls/read.ts";
import { runSchema } from "../run.ts";
import { takeOut } from "./membership.ts";
import { type Build, type Entry, type Landing, land, nextMove, type Queue } from "./queue.ts";

/** How long a forge may refuse a merge, or put it off, before the pull request is taken out. */
const GRACE_MS = { refused: 10_000, later: 600_000 };
/** Between those attempts Veto waits a quarter of the time since the first, within these bounds. */
const PAUSE_MS = { least: 200, most: 15_000 };

/** Asks the forge to merge the first entry, if it is ready. Returns whether there may be more to do at once. */
export async function landFirst(context: Context, branch: string, queue: Queue): Promise<boolean> {
  const first = readyEntry(context, queue);
  if (!first) return false;
  const { repo, info, state } = context;
  const waitMs = (first.entry.refusal?.retryAtMs ?? 0) - Date.now();
  if (waitMs > 0) return waitMs < 1000;
  const { number, head } = first.entry;
  // A push, a cancellation or a new review may not have been announced yet.
  await readPull(context, number);
  const tracked = state.pulls.get(number);
  if (!tracked || readyEntry(context, queue)?.build !== first.build) return true;
  // Or a refusal could be for a status that Veto itself has yet to set.
  await writeStatus(context, tracked);
  // A forge's merge can be tied to the head but not to the base, so the tip is the last thing that is read.
  context.branches.clear();
  if ((await repo.branch(branch))?.tip !== first.build.tip) return true;

  const earlier = queue.landing;
  const landing = { number, head, tip: first.build.tip, build: first.build, sentAtMs: Date.now() };
  queue.landing = landing;
  await context.save();
  const answer = await repo.merge(tracked.pull, info.method);
  if ("merged" in answer) return true;
  queue.landing = earlier;
  const [kind, why] = "later" in answer ? (["later", answer.later] as const) : (["refused", answer.refused] as const);
  const sinceMs = first.entry.refusal?.kind === kind ? first.entry.refusal.sinceMs : Date.now();
  const pauseMs = Math.min(Math.max((Date.now() - sinceMs) / 4, PAUSE_MS.least), PAUSE_MS.most);
  first.entry.refusal = { kind, sinceMs, retryAtMs: Date.now() + pauseMs };
  if (!earlier && Date.now() - sinceMs > GRACE_MS[kind]) {
    takeOut(context, tracked, "refused", `The forge refuses to merge it: ${code(why, 300)}`);
  }
  return true;
}

/** While the fate of a merge is unknown, only that same merge may be sent again. */
function readyEntry({ state }: Context, queue: Queue): { entry: Entry; build: Build } | undefined {
  const next = nextMove(queue);
  if (next?.move !== "land" || next.build.ahead.length > 0) return undefined;
  const { entry, build } = next;
  const { pull, run } = state.pulls.get(entry.number) ?? {};
  const isPassing = pull?.state === "open" && pull.head === entry.head && run?.result?.kind === "passed";
  return isPassing && (!queue.landing || queue.landing.build.id === build.id) ? next : undefined;
}

/** Finds out what became of a merge, whether or not its answer arrived. `tip` was read before this call. */
export async function settleLanding(context: Context, queue: Queue, landing: Landing, tip: string): Promise<void> {
  const { repo, state, metrics, log } = context;
  const { number, head, build } = landing;
  const pull = await repo.pull(number);
  // A forge moves the branch before it marks the pull request.
  const hash = pull?.landedAs ?? (tip === landing.tip ? undefined : tip);
  const commit = hash === undefined ? undefined : { hash, ...(await repo.commit(hash)) };
  const isLanded = commit && (pull?.state === "merged" ? pull.head === head : commit.parents.includes(head));
  if (!isLanded) {
    if (pull?.state !== "open" || Date.now() - landing.sentAtMs > REQUEST_TIMEOUT_MS) queue.landing = undefined;
    queue.tip = tip;
    return;
  }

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
  tracked.run = runSchema.parse(build);
  tracked.pull = { ...tracked.pull, state: "merged" };
  const landed = `Landed as ${code(commit.hash.slice(0, 10))}`;
  tracked.note = isAsTested
    ? `${landed}, with exactly the tree that this review tested.`
    : `${landed}, but **not with the tree that was tested**: the branch moved while the forge was merging.`;
}
