import { digestOf, type Manifest } from "@veto/core";
import { isSameLogin, type Status, statusOf } from "@veto/forge";
import type { Context } from "../context.ts";
import type { Run } from "../run.ts";
import type { Tracked } from "../state.ts";
import { shownRun } from "./review.ts";

const WORST_FIRST = ["rejected", "stopped", "fault", undefined, "held", "passed"];

/** What a commit's status says: a review, and why its pass is not yet a success. */
export interface Standing {
  run: Run;
  hold: string | undefined;
}

export function awaitsReviewer({ forge }: Context, { pull, reply }: Tracked): boolean {
  return forge.reviewer !== undefined && !isSameLogin(forge.reviewer, pull.author) && reply === undefined;
}

/** A status belongs to a commit, and would still be there if the pull request were turned to another base. */
export function findHold(context: Context, tracked: Tracked): string | undefined {
  if (tracked.run?.result?.kind !== "passed" || tracked.pull.state === "merged") return undefined;
  if (tracked.pull.state === "closed") return "the pull request is closed";
  if (awaitsReviewer(context, tracked)) return "the reviewer has yet to answer for this commit";
  return tracked.run.policyFrom === undefined ? undefined : "only on top of a branch that is not protected";
}

/** If two pull requests share a commit, a pass against one base must not speak for the other. */
export function worstByHead(context: Context): Map<string, Standing> {
  const rank = ({ run, hold }: Standing): number => WORST_FIRST.indexOf(hold ? "held" : run.result?.kind);
  const byHead = new Map<string, Standing>();
  const all = [...context.state.pulls.values()];
  const openHeads = new Set(all.flatMap(({ pull }) => (pull.state === "open" ? pull.head : [])));
  for (const tracked of all) {
    const [{ head, state }, run, hold] = [tracked.pull, shownRun(tracked), findHold(context, tracked)];
    const counts = state === "open" || (hold !== undefined && !openHeads.has(head));
    const worst = byHead.get(head);
    if (counts && run && !run.isShadow && (!worst || rank({ run, hold }) < rank(worst)))
      byHead.set(head, { run, hold });
  }
  return byHead;
}

export async function readManifest({ reviews }: Context, { id, result }: Run): Promise<Manifest | undefined> {
  return result && !result.isUnusable ? reviews.manifest(id) : undefined;
}

export async function readStatus(context: Context, run: Run, hold?: string): Promise<Status> {
  return statusOf(await readManifest(context, run), context.reviews.urlOf(run.id), hold);
}

/** With `verify` it asks the forge what the status is, since any writer can set it. */
export async function writeStatus(context: Context, tracked: Tracked, { verify = false } = {}): Promise<void> {
  const { repo, log } = context;
  const { pull } = tracked;
  const standing = worstByHead(context).get(pull.head);
  if (!standing) return;
  const status = await readStatus(context, standing.run, standing.hold);
  const digest = digestOf({ status, review: standing.run.id });
  if (tracked.status === digest) {
    if (!verify || (await repo.showsStatus(pull, status))) return;
    log.warn({ pull: pull.number }, "the status is not the one that Veto set, and is put right");
  }
  tracked.status = undefined;
  await context.save();
  await repo.setStatus(pull.head, status, pull);
  tracked.status = digest;
}
