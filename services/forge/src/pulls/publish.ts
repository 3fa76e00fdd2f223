import { digestOf, type Manifest, sha256 } from "@veto/core";
import { annotationsOf, code, renderComment, type Status, statusOf } from "@veto/forge";
import type { Context } from "../context.ts";
import type { Run } from "../run.ts";
import type { Tracked } from "../state.ts";

const WORST_FIRST = ["rejected", "stopped", "fault", undefined, "passed"];

/** Everything that the comment and the status are made from. While it is the same, there is nothing to publish. */
export function inputsOf(context: Context, tracked: Tracked, worst: Run | undefined): string {
  const { run, written, commentId } = tracked;
  return JSON.stringify([
    run?.id,
    run?.result,
    worst?.id,
    worst?.result,
    notesOf(context, tracked),
    written,
    commentId,
  ]);
}

/** The comment goes first, so that whoever sees a status finds it explained. A comment that fails holds up no status. */
export async function publish(context: Context, tracked: Tracked): Promise<void> {
  const { run, pull } = tracked;
  if (!run) return;
  const manifest = await manifestOf(context, run);
  try {
    if (pull.state === "open" || tracked.commentId !== undefined) await writeComment(context, tracked, run, manifest);
  } finally {
    if (pull.state === "open") await writeStatus(context, tracked);
  }
  if (!manifest || !context.repo.annotate || tracked.annotated === run.id) return;
  const annotations = annotationsOf(manifest);
  if (annotations.length > 0) await context.repo.annotate(run.head, annotations, context.reviews.urlOf(run.id));
  tracked.annotated = run.id;
}

export async function statusOfRun(context: Context, run: Run): Promise<Status> {
  return statusOf(await manifestOf(context, run), context.reviews.urlOf(run.id));
}

async function manifestOf({ reviews }: Context, { id, result }: Run): Promise<Manifest | undefined> {
  return result && !result.isUnusable ? reviews.manifest(id) : undefined;
}

async function writeComment(
  context: Context,
  tracked: Tracked,
  run: Run,
  manifest: Manifest | undefined,
): Promise<void> {
  const review = { id: run.id, url: context.reviews.urlOf(run.id), manifest };
  const { body, items } = renderComment({ ...run, review, notes: notesOf(context, tracked) });
  const digest = sha256(body);
  const isIntact = tracked.shown !== undefined && tracked.shown.digest === tracked.written;
  const sinceMs = isIntact && String(tracked.shown?.items) === String(items) ? tracked.shown?.sinceMs : undefined;
  tracked.shown = { digest, review: run.id, items, sinceMs };
  if (tracked.written === digest) return;
  await context.save();
  const comment = await context.repo.putComment(tracked.pull.number, body, tracked.commentId);
  tracked.commentId = comment.id;
  tracked.written = digest;
  tracked.shown.sinceMs ??= comment.updatedAtMs;
}

export async function writeStatus(context: Context, tracked: Tracked): Promise<void> {
  const run = worstRunsOf(context).get(tracked.pull.head);
  if (!run) return;
  const status = await statusOfRun(context, run);
  const digest = digestOf({ status, review: run.id });
  if (tracked.status === digest) return;
  await context.save();
  await context.repo.setStatus(run.head, status, tracked.pull);
  tracked.status = digest;
}

/** A status belongs to a commit. If two pull requests share one, a pass against one base must not speak for the other. */
export function worstRunsOf({ state }: Context): Map<string, Run> {
  const rankOf = (run: Run): number => WORST_FIRST.indexOf(run.result?.kind);
  const byHead = new Map<string, Run>();
  for (const { pull, run } of state.pulls.values()) {
    const worst = byHead.get(pull.head);
    if (pull.state === "open" && run && (!worst || rankOf(run) < rankOf(worst))) byHead.set(pull.head, run);
  }
  return byHead;
}

function notesOf({ state }: Context, { pull, run, note }: Tracked): string[] {
  const entry = state.queues.get(pull.branch)?.entries.find(({ number }) => number === pull.number);
  return [
    ...(pull.state === "open" && run?.result?.kind === "fault" ? ["The review will run again by itself."] : []),
    ...(pull.state !== "open" && !run?.result ? [`The review was cancelled: the pull request is ${pull.state}.`] : []),
    ...(entry ? [`In the merge queue, at the request of ${code(entry.by)}.`] : []),
    ...(note ? [note] : []),
  ];
}
