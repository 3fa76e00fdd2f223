// Which entries hold a place. One that waits for anything holds none, so that it holds up nobody.
import type { Context } from "../context.ts";
import { readPull } from "../pulls/read.ts";
import { awaitsReviewer, writeStatus } from "../pulls/status.ts";
import type { Tracked } from "../state.ts";
import { dropPlace, type Entry, givePlace, type Queue } from "./queue.ts";

/** Long enough for another CI system to pass on a head that Veto has pushed. */
export const KEEPS_PLACE_MS = 1_800_000;
/** How long that system has to start, which is a minute by default. */
const BACKOFFS_TO_START = 30;
/** An entry's obstacle is asked about again after a quarter of the time that it has stood, within these bounds. */
const ASK_AGAIN_MS = { least: 500, most: 60_000 };

export async function updatePlace(context: Context, branch: string, queue: Queue, entry: Entry): Promise<void> {
  let waitsFor: string | undefined = "an answer from the forge";
  try {
    waitsFor = await findWait(context, branch, queue, entry);
  } finally {
    entry.waitsFor = waitsFor;
    const keepsPlace = (entry.keepsPlaceUntilMs ?? 0) > Date.now() || queue.landing?.number === entry.number;
    if (waitsFor === undefined && !entry.hasPlace && queue.entries.includes(entry)) givePlace(queue, entry);
    if (waitsFor !== undefined && !keepsPlace) dropPlace(entry);
  }
}

async function findWait(context: Context, branch: string, queue: Queue, entry: Entry): Promise<string | undefined> {
  if (entry.stackedOn !== undefined && entry.below === undefined) {
    await context.repo.retarget(entry.number, branch);
    entry.keepsPlaceUntilMs = Date.now() + KEEPS_PLACE_MS;
    await readPull(context, entry.number);
  }
  const tracked = context.state.pulls.get(entry.number);
  // An entry is the trusted side for those behind it, so it must have passed a review of its own.
  if (tracked?.run?.result?.kind !== "passed" || tracked.run.isShadow) return "its own review";
  if (awaitsReviewer(context, tracked)) return "the reviewer";
  if ((entry.asideUntilMs ?? 0) > Date.now()) return "another attempt";
  if (entry.below !== undefined) {
    return queue.entries.some(({ number, hasPlace }) => number === entry.below && hasPlace)
      ? undefined
      : `#${entry.below}`;
  }
  const { obstacle } = entry;
  if (!obstacle || (obstacle.why !== undefined && obstacle.askAtMs <= Date.now())) {
    await askAboutObstacle(context, tracked, entry, { isUpToDate: false });
  }
  return entry.obstacle?.why;
}

/** Notes in the entry what the forge's rules say now. */
export async function askAboutObstacle(
  context: Context,
  tracked: Tracked,
  entry: Entry,
  options: { isUpToDate: boolean },
): Promise<void> {
  // Set the status first: the forge's rules require it.
  await writeStatus(context, tracked, { verify: true });
  const why = await context.repo.gate.obstacle(tracked.pull, options);
  const sinceMs = entry.obstacle?.why === undefined ? Date.now() : entry.obstacle.sinceMs;
  const pauseMs = Math.min(Math.max((Date.now() - sinceMs) / 4, ASK_AGAIN_MS.least), ASK_AGAIN_MS.most);
  entry.obstacle = { why, sinceMs, askAtMs: Date.now() + pauseMs };
  // A check that is running will end. An approval may never come.
  const hasHadTime = why !== undefined && Date.now() - sinceMs > BACKOFFS_TO_START * context.backoffMs;
  if (hasHadTime && entry.keepsPlaceUntilMs && !(await context.repo.gate.isBeingChecked(tracked.pull))) {
    entry.keepsPlaceUntilMs = undefined;
  }
}
