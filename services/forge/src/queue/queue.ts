// One branch's merge queue, as plain data and the rules that change it. Nothing here waits or has an effect.
import { z } from "zod";
import { isDueAgain, type Run, runAgain, runSchema } from "../run.ts";

/** A rebuilt entry that has not started costs nothing, so the window can start wider than most fleets. */
export const WINDOW = { first: 16, least: 1, most: 32 };

const buildSchema = runSchema.extend({
  /** The build holds for this tip with these heads merged into it. Each landing moves one of them into the tip. */
  tip: z.string(),
  ahead: z.array(z.string()),
  /** One that was ahead has landed without its commits, by a squash. */
  behindSquash: z.boolean().optional(),
});
export type Build = z.infer<typeof buildSchema>;

const entrySchema = z.object({
  number: z.int(),
  head: z.string(),
  /** The id of the comment that queued it. */
  order: z.int(),
  by: z.string(),
  queuedAtMs: z.number(),
  build: buildSchema.optional(),
  refusal: z.object({ kind: z.enum(["later", "refused"]), sinceMs: z.number(), retryAtMs: z.number() }).optional(),
});
export type Entry = z.infer<typeof entrySchema>;

/** A merge that was sent, or was about to be, and whose fate is not yet known. */
const landingSchema = z.object({
  number: z.int(),
  head: z.string(),
  tip: z.string(),
  build: buildSchema,
  sentAtMs: z.number(),
});
export type Landing = z.infer<typeof landingSchema>;

export const queueSchema = z.object({
  tip: z.string(),
  window: z.int(),
  entries: z.array(entrySchema),
  landing: landingSchema.optional(),
});
export type Queue = z.infer<typeof queueSchema>;

export function newQueue(tip: string): Queue {
  return { tip, window: WINDOW.first, entries: [] };
}

/** Entries stand in the order of their comments, whatever order those were read in. */
export function enter(queue: Queue, entry: Entry): void {
  if (queue.entries.some(({ number }) => number === entry.number)) return;
  const behind = queue.entries.findIndex(({ order }, at) => order > entry.order && !(at === 0 && queue.landing));
  queue.entries.splice(behind < 0 ? queue.entries.length : behind, 0, entry);
}

export function leave(queue: Queue, number: number): Entry | undefined {
  const entry = queue.entries.find((one) => one.number === number);
  queue.entries = queue.entries.filter((one) => one !== entry);
  return entry;
}

/**
 * Drops the builds whose base is gone, and starts those that the window has room for. Those behind a rejected entry
 * are rebuilt without it at once. It stays until it is first, since it may only fail with one that never lands.
 * `start` gives nothing for an entry that is not ready, and then none behind it starts.
 */
export function speculate(
  queue: Queue,
  nowMs: number,
  start: (entry: Entry, after: string[]) => Run | undefined,
): void {
  const { tip, entries } = queue;
  if (isMisleading(entries[0]?.build)) for (const entry of entries) entry.build = undefined;
  const ahead: string[] = [];
  let isBlocked = false;
  for (const entry of entries) {
    if (entry.build?.tip !== tip || String(entry.build.ahead) !== String(ahead)) entry.build = undefined;
    if (entry.build && isDueAgain(entry.build, nowMs)) entry.build = runAgain(entry.build);
    if (!entry.build && !isBlocked && ahead.length < queue.window) {
      const run = start(entry, [...ahead]);
      entry.build = run && { ...run, tip, ahead: [...ahead] };
    }
    isBlocked ||= !entry.build;
    if (entry.build?.result?.kind !== "rejected") ahead.push(entry.head);
  }
}

/** What landed before it changed the policy, or was squashed and shares commits with it, so the forge would merge otherwise. */
function isMisleading(build: Build | undefined): boolean {
  const codes = build?.result?.codes ?? [];
  return (
    codes.includes("after_changes_policy") || (build?.behindSquash === true && codes.includes("after_shares_history"))
  );
}

/** What to do with the first entry, right after `speculate`. A fault of the environment leaves it where it is. */
export function nextMove(queue: Queue): { move: "land" | "evict"; entry: Entry; build: Build } | undefined {
  const [entry] = queue.entries;
  const build = entry?.build;
  if (!entry || !build?.result || build.result.kind === "fault") return undefined;
  return { move: build.result.kind === "passed" ? "land" : "evict", entry, build };
}

export function halveWindow(queue: Queue): void {
  queue.window = Math.max(WINDOW.least, Math.floor(queue.window / 2));
}

/** Returns whether the commit has the tree that was tested. Only then do the builds behind it still hold. */
export function land(
  queue: Queue,
  landing: Landing,
  commit: { hash: string; parents: string[]; tree: string },
): boolean {
  queue.landing = undefined;
  leave(queue, landing.number);
  if (queue.tip === landing.tip) queue.tip = commit.hash;
  if (commit.tree !== landing.build.result?.tree) return false;
  queue.window = Math.min(WINDOW.most, queue.window + 1);
  for (const { build } of queue.entries) {
    if (build?.tip !== landing.tip || build.ahead[0] !== landing.head) continue;
    build.tip = commit.hash;
    build.ahead = build.ahead.slice(1);
    if (!commit.parents.includes(landing.head)) build.behindSquash = true;
  }
  return true;
}
