import { code } from "@veto/forge";
import type { Context } from "../context.ts";
import type { Request } from "../pulls/request.ts";
import { hasFailed } from "../run.ts";
import { findEntry, type Tracked } from "../state.ts";
import { findTarget } from "../target.ts";
import { enter, newQueue } from "./queue.ts";

/** `/veto merge`. It also queues the pull requests that this one is stacked on. Returns why it is refused, if it is. */
export async function enqueue(
  context: Context,
  request: Request,
  { isFirst }: { isFirst: boolean },
): Promise<string | undefined> {
  const { state, repo, reviews } = context;
  const { tracked: asked, comment } = request;
  const stack = await findStack(context, asked);
  for (const tracked of stack) {
    const refusal = await whyUnfit(context, tracked, request);
    if (refusal) return tracked === asked ? refusal : `it is stacked on #${tracked.pull.number}, and ${refusal}`;
  }
  const { branch } = (stack[0] ?? asked).pull;
  const target = await findTarget(context, branch);
  if (!target) return `the branch ${code(branch)} is gone`;
  if (target.isShadow) return "the branch has no policy";
  const refusal = await repo.gate.refusal(comment.author, branch);
  if (refusal) return code(refusal, 500);

  const by = comment.author;
  for (const { pull } of stack) {
    const details = { head: pull.head, branch, ...(isFirst && { first: "true" }) };
    await reviews.audit({ action: "queue.entered", by, pull: pull.number, details, atMs: comment.createdAtMs });
  }
  const queue = state.queues.get(branch) ?? newQueue(target.base);
  state.queues.set(branch, queue);
  for (const [at, tracked] of stack.entries()) {
    const { number, head } = tracked.pull;
    const stacking = at > 0 && { below: stack[at - 1]?.pull.number, stackedOn: tracked.pull.branch };
    enter(queue, { number, head, order: comment.id, by, queuedAtMs: Date.now(), isFirst, ...stacking });
    tracked.note = undefined;
  }
  return undefined;
}

/** Lowest first. A protected branch ends a stack, even if a pull request comes from it, as one for a release does. */
async function findStack(context: Context, top: Tracked): Promise<Tracked[]> {
  const open = [...context.state.pulls.values()].filter(({ pull }) => pull.state === "open" && !pull.source.isFork);
  const stack = [top];
  for (let above = top; (await findTarget(context, above.pull.branch))?.policyFrom; ) {
    const { branch } = above.pull;
    const below = open.find((one) => one.pull.source.branch === branch && !stack.includes(one));
    if (!below) break;
    stack.unshift(below);
    above = below;
  }
  return stack;
}

async function whyUnfit(
  context: Context,
  tracked: Tracked,
  { tracked: asked, comment }: Request,
): Promise<string | undefined> {
  const { pull } = tracked;
  if (pull.draft) return "a draft cannot be merged";
  if (hasFailed(tracked.run)) return "only a pull request whose review passes can be merged";
  const isKnownHead =
    findEntry(context.state, pull.number) || (tracked === asked && comment.id > tracked.headSeenAfter);
  if (isKnownHead || (await context.repo.isUnchangedSince(pull, comment))) return undefined;
  return "the head or the base may have changed after it was written";
}
