import { sha256 } from "@veto/core";
import { COMMENT_MARK, type Comment, isSameLogin, type Pull, readStanding } from "@veto/forge";
import type { Context } from "../context.ts";
import { followPull, takeOut } from "../queue/membership.ts";
import { findEntry, type Tracked } from "../state.ts";
import { runCommands } from "./commands.ts";
import { requestReview } from "./review.ts";

/** Reads a pull request from the forge, and acts on what is new there. It may be repeated at any time. */
export async function readPull(context: Context, number: number): Promise<void> {
  const { repo, state, forge } = context;
  const pull = await repo.pull(number);
  if (pull?.state !== "open") return close(context, number, pull);
  if (pull.head === "") throw new Error("the forge does not know the pull request's head yet");
  // The pull request is read first, so a comment that is not in this list was written after that head was pushed.
  const comments = await repo.comments(number);
  // Nobody reviews their own change.
  const reviewer = forge.reviewer && !isSameLogin(forge.reviewer, pull.author) ? forge.reviewer : undefined;
  const reviews = reviewer ? await repo.reviews(number) : [];
  const own = comments.find(({ author, body }) => isSameLogin(author, forge.account) && body.startsWith(COMMENT_MARK));

  const before = state.pulls.get(number);
  const tracked: Tracked = before ?? { pull, seen: lastAnswered(comments, own), headSeenAfter: 0 };
  state.pulls.set(number, tracked);
  if (before?.pull.head !== pull.head || before.pull.branch !== pull.branch) {
    restart(context, tracked, pull, comments.at(-1)?.id ?? 0);
  }
  tracked.pull = pull;
  followPull(context, pull);
  const heads = [pull.head, ...(tracked.earlierHeads ?? [])];
  const { reply, rejection } = readStanding(reviews, reviewer ?? "", { heads, kept: tracked.rejection });
  if (reply !== tracked.reply) requestReview(context, tracked);
  Object.assign(tracked, { reply, rejection });
  noteOwnComment(tracked, own);

  for (const comment of comments.filter(({ id }) => id > tracked.seen)) {
    await runCommands(context, { tracked, comment, own });
    tracked.seen = comment.id;
  }
}

/** For a new head or base. */
function restart({ state }: Context, tracked: Tracked, pull: Pull, lastComment: number): void {
  const { number, head } = pull;
  const entry = findEntry(state, number)?.entry;
  if (entry?.updatedTo === head) tracked.earlierHeads = [entry.head, ...(tracked.earlierHeads ?? [])];
  else if (tracked.pull.head !== head) tracked.earlierHeads = undefined;
  Object.assign(tracked, {
    headSeenAfter: lastComment,
    note: undefined,
    answers: undefined,
    run: undefined,
    next: undefined,
  });
}

/** A pull request that was reopened, or that Redis has forgotten, must not have its old commands run again. */
function lastAnswered(comments: Comment[], own: Comment | undefined): number {
  return comments.findLast(({ createdAtMs }) => own && createdAtMs <= own.updatedAtMs)?.id ?? 0;
}

/** Any writer can edit Veto's comment, to show other lines above the same code. So an edit ends the offer. */
function noteOwnComment(tracked: Tracked, own: Comment | undefined): void {
  const text = own && sha256(own.body);
  tracked.commentId = own?.id;
  if (text === tracked.stored) return;
  if (text === undefined || text !== tracked.sending) {
    tracked.offer = undefined;
    // Nobody can tell any more which items a reader saw first.
    if (tracked.firstItems || own?.body.includes("/veto signoff")) tracked.firstItems = [];
  }
  tracked.sending = undefined;
  tracked.stored = text;
  tracked.written = text;
}

function close(context: Context, number: number, pull: Pull | undefined): void {
  const { pulls, queues } = context.state;
  // The queue finds out for itself what became of a landing.
  if ([...queues.values()].some(({ landing }) => landing?.number === number)) return;
  takeOut(context, number, "changed", pull?.state === "merged" ? "It was merged by other means." : "It was closed.");
  const tracked = pulls.get(number);
  if (tracked && pull) tracked.pull = { ...tracked.pull, state: pull.state };
  else pulls.delete(number);
}
