import { sha256 } from "@veto/core";
import { COMMENT_MARK, type Comment, isSameLogin, type Pull, replyOf } from "@veto/forge";
import type { Context } from "../context.ts";
import { takeOut } from "../queue/membership.ts";
import type { Tracked } from "../state.ts";
import { runCommands } from "./commands.ts";
import { forgetReviews } from "./review.ts";

/** Reads a pull request from the forge, and acts on what is new there. It may be repeated at any time. */
export async function readPull(context: Context, number: number): Promise<void> {
  const { repo, state, forge } = context;
  const pull = await repo.pull(number);
  if (pull?.state !== "open") return close(context, number, pull);
  if (pull.head === "") throw new Error("the forge does not know the pull request's head yet");
  // The pull request is read first, so a comment that is not in this list was written after that head was pushed.
  const comments = await repo.comments(number);
  const reply = forge.reviewer && replyOf(await repo.reviews(number), forge.reviewer, pull);
  const own = comments.find(({ author, body }) => isSameLogin(author, forge.account) && body.startsWith(COMMENT_MARK));

  const before = state.pulls.get(number);
  const isAsBefore = before?.pull.head === pull.head && before.pull.branch === pull.branch;
  const tracked: Tracked = before ?? { pull, seen: lastAnswered(comments, own), headSeenAfter: 0 };
  if (!isAsBefore) {
    tracked.headSeenAfter = comments.at(-1)?.id ?? 0;
    tracked.note = undefined;
    tracked.run = undefined;
    takeOut(context, tracked, "changed", "It has a new head or base.");
  }
  if (pull.draft) takeOut(context, tracked, "changed", "It is a draft again.");
  if (reply !== tracked.reply) forgetReviews(context, tracked);
  tracked.pull = pull;
  tracked.reply = reply;
  tracked.commentId = own?.id;
  tracked.written = own && sha256(own.body);
  state.pulls.set(number, tracked);

  for (const comment of comments.filter(({ id }) => id > tracked.seen)) {
    await runCommands(context, { tracked, comment, own });
    tracked.seen = comment.id;
  }
}

/** A pull request that was reopened, or that Redis has forgotten, must not have its old commands run again. */
function lastAnswered(comments: Comment[], own: Comment | undefined): number {
  return comments.findLast(({ createdAtMs }) => own && createdAtMs <= own.updatedAtMs)?.id ?? 0;
}

function close(context: Context, number: number, pull: Pull | undefined): void {
  const { pulls, queues } = context.state;
  const tracked = pulls.get(number);
  // The queue finds out for itself what became of a merge that it sent.
  if (!tracked || [...queues.values()].some(({ landing }) => landing?.number === number)) return;
  takeOut(context, tracked, "changed", pull?.state === "merged" ? "It was merged by other means." : "It was closed.");
  tracked.pull = { ...tracked.pull, state: pull?.state ?? "closed" };
  if (!pull) pulls.delete(number);
}
