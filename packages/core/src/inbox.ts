// Which reviews wait for a person. Of the reviews of one change only the latest can, since the others are out of date.
import type { ReviewSummary } from "./api.ts";
import { sha256 } from "./digest.ts";
import { signoffScope } from "./give-signoff.ts";
import type { Manifest } from "./manifest.ts";
import type { Outcome } from "./outcome.ts";
import { needsSignoff } from "./presentation.ts";
import { summarizeManifest } from "./summary.ts";
import { repoOf, type Task } from "./task.ts";
import { clipped } from "./wording.ts";

const ITEMS_NAMED = 3;
const NAME_CHARS = 120;

/** A replay, a pilot in shadow and an author's own work tree ask nobody, and put no other review out of date. */
function isAside(task: Task): boolean {
  const { shadow, worktree } = task.labels ?? {};
  return task.kind === "finding" || task.signoffs?.items !== undefined || (shadow ?? worktree) !== undefined;
}

/** The name that a finished review shares with the other reviews of its change. */
export function changeName(review: Pick<Manifest, "task" | "subject"> & { outcome?: Outcome }): string | undefined {
  const { task, outcome } = review;
  // A numbered attempt may have arrived late, and been cancelled in favour of one that was accepted before it.
  const mayBeLate = task.sequence !== undefined && (outcome === undefined || outcome === "cancelled");
  return repoOf(task) === undefined || isAside(task) || mayBeLate ? undefined : signoffScope(review);
}

/** The same for a task that has yet to run, if that can be told: it is in a series, or follows a sign-off. */
export function changeNameAhead(task: Task): string | undefined {
  if (task.series === undefined && task.follows === undefined) return undefined;
  if (task.kind === "commit") return changeName({ task, subject: { head: task.head } });
  if (task.kind !== "patch") return undefined;
  const patch_digest = typeof task.patch === "string" ? sha256(task.patch) : task.patch.blob;
  return changeName({ task, subject: { patch_digest } });
}

/** The inbox's row for a review that needs a sign-off and nothing else. */
export function inboxRow(manifest: Manifest): ReviewSummary | undefined {
  const { signoff, account } = manifest;
  if (!needsSignoff(manifest) || !signoff?.needed.length) return undefined;
  const first = signoff.needed
    .slice(0, ITEMS_NAMED)
    .map(({ kind, name }) => ({ kind, name: clipped(name, NAME_CHARS) }));
  const items = new Set(signoff.needed.map(({ item }) => item)).size;
  return { ...summarizeManifest(manifest), asks: { items, first, lines: account?.lines.asked } };
}

/** The inbox of a store that has no index, oldest first. */
export async function inboxAmong(manifests: AsyncIterable<Manifest>): Promise<ReviewSummary[]> {
  const latest = new Map<string, { acceptedAt: string; row: ReviewSummary | undefined }>();
  for await (const manifest of manifests) {
    const [change, acceptedAt] = [changeName(manifest), manifest.run.accepted_at];
    if (change === undefined || acceptedAt < (latest.get(change)?.acceptedAt ?? "")) continue;
    latest.set(change, { acceptedAt, row: inboxRow(manifest) });
  }
  const rows = [...latest.values()].flatMap(({ row }) => row ?? []);
  return rows.sort((a, b) => Date.parse(a.accepted_at) - Date.parse(b.accepted_at));
}
