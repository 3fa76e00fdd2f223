// One branch's merge queue, as plain data and the rules that change it. Nothing here waits or has an effect.
import { z } from "zod";
import { hasFailed, isDueAgain, type Run, runAgain, runSchema } from "../run.ts";

/** A rebuilt entry that has not started costs nothing, so the window can start wider than most fleets. */
export const WINDOW = { first: 16, least: 1, most: 32 };
/** After this many retries of its build, the first entry lets the others by until the next one is due. */
const RETRIES_IN_PLACE = 2;
/** How long entries that have passed wait for those behind them, to share one whole run. */
const GROUP_WAIT_MS = 300_000;

const buildSchema = runSchema.extend({
  /** The build holds for this tip with these heads merged into it. Each landing moves one of them into the tip. */
  tip: z.string(),
  ahead: z.array(z.string()),
  /** One that was ahead has landed without its commits, by a squash or a rebase. */
  behindSquash: z.boolean().optional(),
  /** The date of the commit that lands it. */
  madeAtMs: z.number().optional(),
});
export type Build = z.infer<typeof buildSchema>;

/** What was asked for. This much is also kept in the store. */
export const wishSchema = z.object({
  number: z.int(),
  head: z.string(),
  /** The id of the comment that queued it. */
  order: z.int(),
  by: z.string(),
  queuedAtMs: z.number(),
  isFirst: z.boolean().optional(),
  /** For a stacked pull request: its base until Veto turns it to the queue's branch, and the entry that has to land first. */
  stackedOn: z.string().optional(),
  below: z.int().optional(),
  /** The commit that Veto is pushing to its branch, to bring it up to date. */
  updatedTo: z.string().optional(),
});

const entrySchema = wishSchema.extend({
  /** Only an entry with a place is built, and holds up those behind it. */
  hasPlace: z.boolean().optional(),
  /** Why it cannot land yet. */
  waitsFor: z.string().optional(),
  /** Its turn has come, so it keeps its place for a while although it waits, as for checks on a head that Veto pushed. */
  keepsPlaceUntilMs: z.number().optional(),
  asideUntilMs: z.number().optional(),
  /** What the forge's rules last said. With no `why`, nothing stands in its way. */
  obstacle: z.object({ why: z.string().optional(), sinceMs: z.number(), askAtMs: z.number() }).optional(),
  build: buildSchema.optional(),
  /** How many of its builds in a row have had no verdict. */
  faults: z.int().optional(),
  /** How many attempts in a row to land it have ended in an error. */
  failures: z.int().optional(),
  /** `rounds` is how often it has stepped aside for a refusal. */
  refusal: z
    .object({ why: z.string().optional(), sinceMs: z.number().optional(), rounds: z.int().optional() })
    .optional(),
});
export type Entry = z.infer<typeof entrySchema>;

/** A push or a merge that was sent, or was about to be, and whose outcome is not yet settled. */
export const landingSchema = z.object({
  number: z.int(),
  head: z.string(),
  tip: z.string(),
  build: buildSchema,
  sentAtMs: z.number(),
  by: z.string().optional(),
  /** What Veto pushes. It is absent if the forge merges. */
  commit: z.string().optional(),
  /** The forge has said yes, so it is not sent again. */
  isAccepted: z.boolean().optional(),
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

/** Entries stand in the order of their comments, whatever order those were read in. A new one has no place yet. */
export function enter(queue: Queue, entry: Entry): void {
  const known = queue.entries.find(({ number }) => number === entry.number);
  if (known) {
    if (!entry.isFirst || known.isFirst) return;
    known.isFirst = true;
    if (known.hasPlace) givePlace(queue, known);
    return;
  }
  const behind = queue.entries.findIndex(({ order }) => order > entry.order);
  queue.entries.splice(behind < 0 ? queue.entries.length : behind, 0, entry);
}

export function leave(queue: Queue, number: number): Entry | undefined {
  const entry = queue.entries.find((one) => one.number === number);
  queue.entries = queue.entries.filter((one) => one !== entry);
  return entry;
}

/** It goes behind those that are being built, whose builds it would undo. Only a hotfix is worth that. */
export function givePlace(queue: Queue, entry: Entry): void {
  const at = queue.entries.indexOf(entry);
  const others = queue.entries.filter((one) => one !== entry);
  const staysAhead = (one: Entry): boolean =>
    one.number === entry.below ||
    one.number === queue.landing?.number ||
    (one.hasPlace === true && (one.isFirst === true || (!entry.isFirst && one.build !== undefined)));
  const earliest = others.findLastIndex(staysAhead) + 1;
  others.splice(entry.isFirst ? earliest : Math.max(at, earliest), 0, entry);
  queue.entries = others;
  entry.hasPlace = true;
}

export function dropPlace(entry: Entry): void {
  entry.hasPlace = false;
  entry.build = undefined;
}

/** The head that Veto pushed gives the same tree as the one before it, so every build still holds. */
export function acceptUpdate(queue: Queue, entry: Entry, head: string): void {
  for (const { build } of queue.entries) {
    if (build) build.ahead = build.ahead.map((one) => (one === entry.head ? head : one));
  }
  Object.assign(entry, { head, updatedTo: undefined, obstacle: undefined });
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
  stepAsideAfterFaults(queue, nowMs);
  const { tip } = queue;
  const entries = placed(queue);
  if (isMisleading(entries[0]?.build)) for (const entry of entries) entry.build = undefined;
  const ahead: string[] = [];
  let isBlocked = false;
  for (const entry of entries) {
    if (entry.build?.tip !== tip || String(entry.build.ahead) !== String(ahead)) entry.build = undefined;
    // Further back, a broken base is most likely an entry that is about to leave.
    const mayRetry = ahead.length === 0 || entry.build?.result?.kind === "fault";
    if (entry.build && mayRetry && isDueAgain(entry.build, nowMs)) entry.build = runAgain(entry.build);
    if (!entry.build && !isBlocked && ahead.length < queue.window) {
      const run = start(entry, [...ahead]);
      entry.build = run && { ...run, faults: entry.faults ?? 0, tip, ahead: [...ahead] };
    }
    isBlocked ||= !entry.build;
    if (entry.build?.result?.kind === "passed") entry.faults = undefined;
    if (entry.build?.result?.kind !== "rejected") ahead.push(entry.head);
  }
  runGroupWhole(queue, nowMs);
}

function placed({ entries }: Queue): Entry[] {
  return entries.filter(({ hasPlace }) => hasPlace);
}

/** The fault may be this entry's alone. If it is everyone's, they all wait, and none is taken out. */
function stepAsideAfterFaults(queue: Queue, nowMs: number): void {
  const [first] = placed(queue);
  const retryAtMs = first?.build?.result?.retryAtMs;
  if (!first?.build || retryAtMs === undefined || first.build.faults < RETRIES_IN_PLACE) return;
  Object.assign(first, { faults: first.build.faults + 1, asideUntilMs: Math.max(retryAtMs, nowMs) });
  dropPlace(first);
}

/** What landed before it changed the policy, or was squashed and shares commits with it, so git would merge otherwise. */
function isMisleading(build: Build | undefined): boolean {
  const codes = build?.result?.codes ?? [];
  return (
    codes.includes("after_changes_policy") || (build?.behindSquash === true && codes.includes("after_shares_history"))
  );
}

/** The entries at the front whose builds have passed, and the one behind them. */
function findGroup(queue: Queue): { group: Entry[]; next: Entry | undefined; isRunWhole: boolean } {
  const entries = placed(queue);
  const end = entries.findIndex(({ build }) => build?.result?.kind !== "passed");
  const group = end < 0 ? entries : entries.slice(0, end);
  return { group, next: entries[group.length], isRunWhole: group.some(({ build }) => !build?.result?.isReused) };
}

/**
 * Builds reuse results, so the last of a group runs whole before any of the group lands. If that fails, one of them
 * broke something that reuse did not see, and whole runs of half the group, then half of that, find it.
 */
function runGroupWhole(queue: Queue, nowMs: number): void {
  const { group, next, isRunWhole } = findGroup(queue);
  const [first] = group;
  if (!first || isRunWhole) return;
  const behind = next?.build;
  const isUndecided = behind !== undefined && (!behind.result || behind.result.kind === "fault");
  if (isUndecided && behind.faults < RETRIES_IN_PLACE && !first.isFirst) {
    const hasWaited = nowMs - (first.build?.result?.atMs ?? nowMs) > GROUP_WAIT_MS;
    if (behind.isWhole || !hasWaited) return;
  }
  const isSearching = behind?.isWhole === true && !isUndecided;
  const chosen = first.isFirst ? first : group[isSearching ? Math.floor((group.length - 1) / 2) : group.length - 1];
  if (chosen?.build) chosen.build = runAgain(chosen.build, { isWhole: true, faults: 0, follows: undefined });
}

/** What to do with the first entry that has a place, right after `speculate`. */
export function nextMove(queue: Queue): { move: "land" | "evict"; entry: Entry; build: Build } | undefined {
  const [entry] = placed(queue);
  const build = entry?.build;
  if (!entry || !build) return undefined;
  if (hasFailed(build)) return { move: "evict", entry, build };
  return findGroup(queue).isRunWhole ? { move: "land", entry, build } : undefined;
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
  for (const entry of queue.entries) if (entry.below === landing.number) entry.below = undefined;
  if (queue.tip === landing.tip) queue.tip = commit.hash;
  if (commit.tree !== landing.build.result?.tree) return false;
  queue.window = Math.min(WINDOW.most, queue.window + 1);
  for (const { build } of queue.entries) {
    if (build?.tip !== landing.tip || build.ahead[0] !== landing.head) continue;
    build.tip = commit.hash;
    build.ahead = build.ahead.slice(1);
    if (!commit.parents.includes(landing.build.head)) build.behindSquash = true;
  }
  return true;
}
