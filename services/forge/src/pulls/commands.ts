import { type Command, code, commandsIn, ForgeError, isSameLogin, mayWrite } from "@veto/forge";
import type { Context } from "../context.ts";
import { enqueue } from "../queue/enqueue.ts";
import { takeOut } from "../queue/membership.ts";
import { findEntry } from "../state.ts";
import type { Request } from "./request.ts";
import { requestReview } from "./review.ts";
import { signOff, withdraw } from "./signoff.ts";

/** A forge can stamp a new comment's two times a moment apart. */
const UNEDITED_MS = 1000;
const ANSWERS_KEPT = 5;

/** Runs a comment's commands, or notes why not. */
export async function runCommands(context: Context, request: Request): Promise<void> {
  const { tracked, comment } = request;
  const { author } = comment;
  const commands = context.watch.shadow ? [] : commandsIn(comment.body);
  if (commands.length === 0) return;
  const answers = (tracked.answers ?? []).filter(({ to }) => to !== author);
  for (const command of commands) {
    const refusal = await runCommand(context, request, command).catch(ifForbidden);
    context.log.info({ pull: tracked.pull.number, command: command.verb, by: author, refusal }, "a command was read");
    if (refusal) answers.push({ to: author, why: refusal });
  }
  tracked.answers = answers.slice(-ANSWERS_KEPT);
}

/** To try again would hold up every later command, and the pull request's reviews. */
function ifForbidden(error: unknown): string {
  if (!(error instanceof ForgeError) || error.status !== 403) throw error;
  return `the forge does not let Veto check it (${code(error.message)}); an operator has to widen its access`;
}

async function runCommand(context: Context, request: Request, command: Command): Promise<string | undefined> {
  const { tracked, comment } = request;
  // Anyone who may write can edit another's comment.
  if (comment.updatedAtMs - comment.createdAtMs > UNEDITED_MS)
    return "it is in a comment that was edited; write a new one";
  if (command.verb === "unknown") {
    return "the commands are `retry`, `signoff CODE WHY`, `withdraw`, `merge`, `merge first` and `cancel`";
  }
  if (command.verb === "signoff") return signOff(context, request, command);
  if (command.verb === "withdraw") return withdraw(context, request, command.why);
  if (command.verb === "merge") {
    if (!(await isWriter(context, request)))
      return "only an account that may write to the repository can ask for a merge";
    return enqueue(context, request, command);
  }
  if (!isSameLogin(comment.author, tracked.pull.author) && !(await isWriter(context, request))) {
    return "only the pull request's author, or an account that may write to the repository, can ask for that";
  }
  if (command.verb === "cancel") return cancel(context, request);
  requestReview(context, tracked, {});
  return undefined;
}

/** GitHub gives an App no role. One that opened the pull request, and pushed to it in the repository itself, may write. */
async function isWriter({ repo }: Context, { tracked: { pull }, comment: { author } }: Request): Promise<boolean> {
  if (mayWrite(await repo.role(author))) return true;
  if (!isSameLogin(author, pull.author) || pull.source.isFork || !(await repo.isBot(author))) return false;
  return (await repo.contributors(pull)).some((one) => isSameLogin(one, author));
}

async function cancel(context: Context, { tracked: { pull }, comment }: Request): Promise<string | undefined> {
  if (!findEntry(context.state, pull.number)) return "the pull request is not in the merge queue";
  await context.reviews.audit({
    action: "queue.left",
    by: comment.author,
    pull: pull.number,
    atMs: comment.createdAtMs,
  });
  takeOut(context, pull.number, "cancelled", `${code(comment.author)} asked for that.`);
  return undefined;
}
