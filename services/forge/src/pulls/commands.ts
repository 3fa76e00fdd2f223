import { type Command, type Comment, code, commandsIn, isSameLogin } from "@veto/forge";
import type { Context } from "../context.ts";
import { takeOut } from "../queue/membership.ts";
import { enter, newQueue } from "../queue/queue.ts";
import type { Tracked } from "../state.ts";
import { branchOf } from "../target.ts";
import { forgetReviews } from "./review.ts";

/** A forge can stamp a new comment's two times a moment apart. */
const UNEDITED_MS = 1000;

interface Request {
  tracked: Tracked;
  comment: Comment;
  /** Veto's own comment, as the forge has it. */
  own: Comment | undefined;
}

/** Runs a comment's commands, or notes why not. */
export async function runCommands(context: Context, request: Request): Promise<void> {
  const { tracked, comment } = request;
  const { pull } = tracked;
  const { author } = comment;
  const commands = commandsIn(comment.body);
  if (commands.length === 0) return;
  const mayWrite = await context.repo.mayWrite(author);
  for (const command of commands) {
    const { verb } = command;
    const isAllowed = mayWrite || (verb === "retry" && isSameLogin(author, pull.author));
    // A stranger gets no say in the comment either.
    const refusal = isAllowed
      ? await runCommand(context, request, command)
      : "its account may not write to the repository";
    context.log.info({ pull: pull.number, command: verb, by: author, refusal }, "a command was read");
    if (refusal && isAllowed) tracked.note = `The last command from ${code(author)} was ignored: ${refusal}.`;
  }
}

/** Returns the reason, if the command is refused. */
async function runCommand(context: Context, request: Request, command: Command): Promise<string | undefined> {
  const { tracked, comment } = request;
  // Anyone who may write can edit another's comment.
  if (comment.updatedAtMs - comment.createdAtMs > UNEDITED_MS) return "it is in a comment that was edited";
  tracked.note = undefined;
  switch (command.verb) {
    case "retry":
      tracked.run = undefined;
      return undefined;
    case "signoff":
      return signOff(context, request, command.why);
    case "merge":
      return enqueue(context, request);
    case "cancel":
      takeOut(context, tracked, "cancelled", `${code(comment.author)} asked for that.`);
      return undefined;
    case "unknown":
      return "the commands are `retry`, `signoff WHY`, `merge` and `cancel`";
  }
}

async function signOff(context: Context, { tracked, comment, own }: Request, why: string): Promise<string | undefined> {
  const { pull, shown } = tracked;
  if (isSameLogin(comment.author, pull.author)) return "the author of a pull request cannot sign it off";
  if (why === "") return "it must give the reason, as in `/veto signoff Parcels now round down`";
  if (!own || !shown?.items.length) return "this comment showed nothing to sign off";
  if (shown.digest !== tracked.written || comment.createdAtMs < (shown.sinceMs ?? own.updatedAtMs)) {
    return "this comment has changed since; read it again";
  }
  await context.reviews.signOff(shown.review, { by: comment.author, why, items: shown.items });
  forgetReviews(context, tracked);
  return undefined;
}

async function enqueue(context: Context, { tracked, comment }: Request): Promise<string | undefined> {
  const { pull } = tracked;
  const { number, head, branch } = pull;
  const kind = tracked.run?.result?.kind;
  if (pull.draft) return "a draft cannot be merged";
  if (kind === "rejected" || kind === "stopped") return "only a pull request whose review passes can be merged";
  if (comment.id <= tracked.headSeenAfter && !(await context.repo.isUnchangedSince(pull, comment))) {
    return "the head or the base may have changed after it was written";
  }
  const found = await branchOf(context, branch);
  if (!found) return `the branch ${code(branch)} is gone`;
  const queue = context.state.queues.get(branch) ?? newQueue(found.tip);
  context.state.queues.set(branch, queue);
  enter(queue, { number, head, order: comment.id, by: comment.author, queuedAtMs: Date.now() });
  return undefined;
}
