// Moves the branch to a commit with the tested tree, in a way that the forge refuses if the branch has moved meanwhile.
import { clipped } from "@veto/core";
import { type Commit, code, type LandingWays } from "@veto/forge";
import type { Context } from "../context.ts";
import { readPull } from "../pulls/read.ts";
import { followSignoffs } from "../pulls/review.ts";
import { awaitsReviewer } from "../pulls/status.ts";
import type { Tracked } from "../state.ts";
import { findTarget } from "../target.ts";
import { takeOut } from "./membership.ts";
import { askAboutObstacle, KEEPS_PLACE_MS } from "./places.ts";
import { type Build, dropPlace, type Entry, nextMove, type Queue } from "./queue.ts";
import { findFreeze } from "./summary.ts";

/** An entry that the forge refuses holds its place this long. Then it steps aside, and after a few rounds it leaves. */
const REFUSAL = { graceMs: 10_000, backoffsAside: 30, mostRounds: 3 };

/** With the pauses between them, these take about a minute. */
const FAILURES_IN_PLACE = 8;

/** The first entry, once it is ready to land. */
interface Candidate {
  branch: string;
  queue: Queue;
  entry: Entry;
  build: Build;
  tracked: Tracked;
}

/** Returns whether there may be more to do at once. */
export async function landFirst(context: Context, branch: string, queue: Queue): Promise<boolean> {
  const ready = findCandidate(context, branch, queue);
  if (!ready) return false;
  const { entry } = ready;
  try {
    const isBusy = await tryLanding(context, ready);
    entry.failures = undefined;
    return isBusy;
  } catch (error) {
    // The trouble may be this entry's alone.
    entry.failures = (entry.failures ?? 0) + 1;
    if (entry.failures >= FAILURES_IN_PLACE && !queue.landing) stepAside(context, entry);
    throw error;
  }
}

async function tryLanding(context: Context, ready: Candidate): Promise<boolean> {
  const { branch, queue } = ready;
  // A push, a cancellation, a withdrawal or a freeze may not have been announced yet.
  await readPull(context, ready.entry.number);
  await followSignoffs(context, ready.tracked);
  await context.readFreezes();
  if (findCandidate(context, branch, queue)?.build !== ready.build) return true;

  const { entry, tracked } = ready;
  const { gate } = context.repo;
  const refusal = await gate.refusal(entry.by, branch);
  if (refusal) return refuse(context, ready, `${code(entry.by)} may not merge it: ${code(refusal, 500)}.`);
  const ways = await gate.ways(branch);
  if (!ways.mayPush && ways.ownMerge === "untied") return refuse(context, ready, NO_SAFE_WAY);
  const commit = await prepareCommit(context, ready, ways);
  if (!commit) return rebuildOrRefuse(context, ready);
  if (commit.hash !== entry.head && needsUpdate(context, ways)) return updateHead(context, ready, commit);

  // After each landing the forge takes a moment to work out the next, which is no reason to undo the builds behind.
  entry.keepsPlaceUntilMs = Date.now() + KEEPS_PLACE_MS;
  await askAboutObstacle(context, tracked, entry, { isUpToDate: true });
  if (entry.obstacle?.why !== undefined) return false;
  return send(context, ready, ways, commit);
}

const NO_SAFE_WAY =
  "Veto may not push to the branch, and the forge's own merge could land a tree that was not tested. " +
  "An operator allows the push with `veto forge watch --protect`.";

/** While the outcome of a landing is unknown, only that same landing may be sent again. */
function findCandidate(context: Context, branch: string, queue: Queue): Candidate | undefined {
  const next = nextMove(queue);
  if (next?.move !== "land" || next.build.ahead.length > 0 || findFreeze(context, branch)) return undefined;
  const { entry, build } = next;
  const tracked = context.state.pulls.get(entry.number);
  if (!tracked || entry.waitsFor !== undefined || awaitsReviewer(context, tracked)) return undefined;
  const { pull, run } = tracked;
  const isAsQueued = pull.state === "open" && pull.head === entry.head && pull.branch === branch;
  const isFree = !queue.landing || (queue.landing.build.id === build.id && !queue.landing.isAccepted);
  return isAsQueued && isFree && run?.result?.kind === "passed" ? { branch, queue, entry, build, tracked } : undefined;
}

/** GitHub and GitLab mark a pull request as merged only if its head itself arrives on the branch. */
function needsUpdate({ repo }: Context, { mayPush, needsUpToDate, method }: LandingWays): boolean {
  return !mayPush || needsUpToDate || (method !== "merge" && !repo.markMerged);
}

/** Undefined unless the commit has the tree that was tested. */
async function prepareCommit(context: Context, candidate: Candidate, ways: LandingWays): Promise<Commit | undefined> {
  const { clone, forge } = context;
  const { entry, build, tracked } = candidate;
  const { number, title, source } = tracked.pull;
  const { tip } = build;
  // A tied merge applies the method itself, and needs only a head that contains the tip. That takes no rewriting.
  const isLeftToForge = !ways.mayPush && ways.ownMerge === "tied" && ways.method !== "rebase";
  const method = isLeftToForge ? "merge" : ways.method;
  // Where the branch takes only heads that are up to date, one that is already needs no further commit.
  const isFit =
    (isLeftToForge || (ways.needsUpToDate && method === "merge")) && (await clone.contains(entry.head, tip));
  const reference = `${forge.kind === "gitlab" ? "!" : "#"}${number}`;
  const message =
    method === "squash"
      ? `${clipped(title, 200)} (${reference})`
      : `Merge pull request ${reference} from ${source.branch}\n\n${clipped(title, 200)}`;
  build.madeAtMs ??= Date.now();
  const commit = isFit
    ? await clone.commit(entry.head)
    : await clone.prepare({ method, tip, head: entry.head, message, atMs: build.madeAtMs });
  return commit?.tree === build.result?.tree ? commit : undefined;
}

/** A build that was made behind others may differ from one on the tip as they left it. */
function rebuildOrRefuse(context: Context, candidate: Candidate): boolean {
  const { build, queue } = candidate;
  if (build.base === build.tip && build.after.length === 0) {
    return refuse(context, candidate, "Its commits do not rebase to the tree that was tested. Rebase it yourself.");
  }
  for (const entry of queue.entries) entry.build = undefined;
  return true;
}

/** Pushes the commit to the pull request's own branch. It lands once the forge's checks have passed there. */
async function updateHead(context: Context, candidate: Candidate, commit: Commit): Promise<boolean> {
  const { entry, tracked } = candidate;
  const { source } = tracked.pull;
  const isShared = async (): Promise<boolean> => (await findTarget(context, source.branch))?.policyFrom === undefined;
  if (source.isFork || (await isShared())) {
    const why =
      "The forge takes it only once it is up to date, and Veto does not push to a fork, or rewrite a protected branch. Rebase it, as one commit if the repository squashes.";
    return refuse(context, candidate, why);
  }
  Object.assign(entry, { updatedTo: commit.hash, keepsPlaceUntilMs: Date.now() + KEEPS_PLACE_MS });
  await context.save();
  const answer = await context.clone.push(source.branch, { from: entry.head, to: commit.hash });
  if ("refused" in answer) return noteRefusal(context, candidate, answer.refused);
  if (entry.refusal) entry.refusal.sinceMs = undefined;
  return false;
}

async function send(context: Context, candidate: Candidate, ways: LandingWays, commit: Commit): Promise<boolean> {
  const { branch, queue, entry, build, tracked } = candidate;
  const { number, head, by } = entry;
  const earlier = queue.landing;
  const pushed = ways.mayPush ? commit.hash : undefined;
  const landing = { number, head, by, tip: build.tip, build, sentAtMs: Date.now(), commit: pushed };
  context.branches.clear();
  // A forge ties its merge to a head that contains the tip, which would also hold if the branch had been turned back.
  if (!pushed && (await context.repo.branch(branch))?.tip !== build.tip) return true;
  queue.landing = landing;
  await context.save();
  const answer = pushed
    ? await context.clone.push(branch, { from: build.tip, to: pushed })
    : await context.repo.merge(tracked.pull, ways.method);
  const isAccepted = "pushed" in answer || "merged" in answer;
  queue.landing = isAccepted ? { ...landing, isAccepted } : earlier;
  return "refused" in answer && !earlier ? noteRefusal(context, candidate, answer.refused) : isAccepted;
}

function noteRefusal(context: Context, candidate: Candidate, why: string): boolean {
  const { entry } = candidate;
  const { sinceMs = Date.now(), rounds = 0 } = entry.refusal ?? {};
  entry.refusal = { why, sinceMs, rounds };
  if (Date.now() - sinceMs < REFUSAL.graceMs) return false;
  if (rounds + 1 >= REFUSAL.mostRounds)
    return refuse(context, candidate, `The forge refuses to merge it: ${code(why, 300)}`);
  entry.refusal.rounds = rounds + 1;
  stepAside(context, entry);
  return true;
}

function stepAside({ backoffMs }: Context, entry: Entry): void {
  Object.assign(entry, { asideUntilMs: Date.now() + REFUSAL.backoffsAside * backoffMs, keepsPlaceUntilMs: undefined });
  dropPlace(entry);
}

function refuse(context: Context, { entry }: Candidate, why: string): boolean {
  takeOut(context, entry.number, "refused", why);
  return true;
}
