import { randomBytes } from "node:crypto";
import { digestOf, type Manifest, sha256 } from "@veto/core";
import {
  annotationsOf,
  code,
  findSigners,
  ifStatus,
  isSameLogin,
  ownersToAsk,
  renderComment,
  type Signers,
} from "@veto/forge";
import type { Context } from "../context.ts";
import { findFreeze } from "../queue/summary.ts";
import { hasFailed, type Run } from "../run.ts";
import { findEntry, type Tracked } from "../state.ts";
import { shownRun } from "./review.ts";
import { findHold, readManifest, type Standing, writeStatus } from "./status.ts";

const MOST_ASKED = 15;

/** Of everything that the comment and the status are made from. While it is the same, there is nothing to publish. */
export function digestInputs(context: Context, tracked: Tracked, worst: Standing | undefined): string {
  const { written, commentId, status } = tracked;
  const runs = [shownRun(tracked), worst?.run].map((run) => [run?.id ?? "", run?.result?.kind ?? ""]);
  return digestOf({ runs, hold: worst?.hold, notes: writeNotes(context, tracked), written, commentId, status });
}

/** The comment goes first, so that whoever sees a status finds it explained. A comment that fails holds up no status. */
export async function publish(context: Context, tracked: Tracked): Promise<void> {
  const run = shownRun(tracked);
  if (!run || run.isShadow || context.watch.shadow) return;
  const manifest = await readManifest(context, run);
  const place = { repo: context.repo, connection: context.forge };
  let signers: Map<string, Signers> | undefined;
  try {
    signers = manifest?.outcome === "inconclusive" ? await findSigners(place, manifest) : undefined;
    if (tracked.pull.state === "open" || tracked.commentId !== undefined) {
      await writeComment(context, tracked, { run, manifest, signers });
    }
  } finally {
    await writeStatus(context, tracked);
  }
  if (signers && tracked.pull.state === "open" && !tracked.pull.draft) await askSigners(context, tracked, signers);
  if (!manifest || !context.repo.annotate || tracked.annotated === run.id) return;
  const annotations = annotationsOf(manifest);
  if (annotations.length > 0) await context.repo.annotate(run.head, annotations, context.reviews.urlOf(run.id));
  tracked.annotated = run.id;
}

async function writeComment(
  context: Context,
  tracked: Tracked,
  { run, manifest, signers }: { run: Run; manifest: Manifest | undefined; signers: Map<string, Signers> | undefined },
): Promise<void> {
  const review = { id: run.id, url: context.reviews.urlOf(run.id), manifest };
  const render = (offered: string) =>
    renderComment({
      ...run,
      review,
      notes: writeNotes(context, tracked),
      offer: signers && { code: offered, signers },
    });
  if (manifest) renewOffer(tracked, run.id, render("").items);
  const { body, items } = render(tracked.offer?.code ?? "");
  const digest = sha256(body);
  if (tracked.written === digest) return;
  tracked.sending = digest;
  await context.save();
  const comment = await context.repo.putComment(tracked.pull.number, body, tracked.commentId);
  Object.assign(tracked, { commentId: comment.id, written: digest, stored: sha256(comment.body), sending: undefined });
  if (tracked.offer && items.length > 0) tracked.offer.sinceMs ??= comment.updatedAtMs;
}

/** The code stays for as long as the items do, so an unrelated push does not undo a reading. */
function renewOffer(tracked: Tracked, review: string, items: string[]): void {
  if (items.length === 0) tracked.offer = undefined;
  else if (tracked.offer && String(tracked.offer.items) === String(items)) tracked.offer.review = review;
  else {
    // Once other items have been on show, a command with no code could be about either.
    const isPartOfFirst = items.every((item) => tracked.firstItems?.includes(item) ?? true);
    tracked.firstItems = isPartOfFirst ? (tracked.firstItems ?? items) : [];
    tracked.offer = { code: randomBytes(4).toString("hex"), review, items };
  }
}

/** Each is asked once. A forge refuses to ask someone who has no access, and the comment names them anyway. */
async function askSigners(context: Context, tracked: Tracked, signers: Map<string, Signers>): Promise<void> {
  const names = new Set([...signers.values()].flatMap((some) => [...ownersToAsk(some), ...some.named]));
  for (const name of [...names].slice(0, MOST_ASKED)) {
    if (isSameLogin(name, tracked.pull.author) || tracked.asked?.includes(name)) continue;
    await context.repo.requestReview(tracked.pull, name).catch(ifStatus(400, 403, 404, 422));
    tracked.asked = [...(tracked.asked ?? []), name];
  }
}

function writeNotes(context: Context, tracked: Tracked): string[] {
  const { pull, run, note, answers = [] } = tracked;
  const isFault = pull.state === "open" && shownRun(tracked)?.result?.kind === "fault";
  const hold = pull.state === "open" ? findHold(context, tracked) : undefined;
  const notes = [
    isFault &&
      (hasFailed(run)
        ? "Veto has stopped trying. `/veto retry` starts again."
        : "The review will run again by itself."),
    pull.state !== "open" && !run?.result && `The review was cancelled: the pull request is ${pull.state}.`,
    hold && `It passed, but ${hold}, so the status stays pending.`,
    writeQueueNote(context, pull.number),
    note,
    ...answers.map(({ to, why }) => `The last command from ${code(to)} was refused: ${why}.`),
  ];
  return notes.filter((one) => typeof one === "string");
}

function writeQueueNote(context: Context, number: number): string | undefined {
  const found = findEntry(context.state, number);
  if (!found) return undefined;
  const { entry, branch } = found;
  const freeze = findFreeze(context, branch);
  const obstacle = entry.obstacle?.why ?? (entry.refusal?.rounds ? entry.refusal.why : undefined);
  const sentences = [
    `In the merge queue of ${code(branch)}, at the request of ${code(entry.by)}.`,
    obstacle && `It waits: ${code(obstacle, 300)}.`,
    freeze && `${code(freeze.by)} has frozen the queue${freeze.why ? `: ${code(freeze.why)}` : ""}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
