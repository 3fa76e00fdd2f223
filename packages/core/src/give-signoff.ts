import { z } from "zod";
import { InputError } from "./errors.ts";
import type { Manifest } from "./manifest.ts";
import { normalizeRepo } from "./repo.ts";
import type { Report } from "./report.ts";
import { retryOf } from "./retry.ts";
import type { Signoff, SignoffItem } from "./signoff.ts";
import { repoOf, type Task } from "./task.ts";

/** `POST /v1/reviews/ID/signoff`. An item is its digest, or the start of it. Without `items`, all that are open. */
export const signoffRequestSchema = z.strictObject({
  why: z.string().trim().min(1, "must not be blank").max(2000),
  items: z
    .array(
      z
        .string()
        .trim()
        .regex(/^(sha256:)?[0-9a-f]{4,64}$/i, "expected a digest, or its first 4 or more hex digits"),
    )
    .min(1)
    .max(1000)
    .optional(),
});
export type SignoffRequest = z.infer<typeof signoffRequestSchema>;

/** One tenant's sign-offs. The first for an item in a scope stays. */
export interface SignoffRecords {
  add(scope: string, signoffs: readonly Signoff[]): Promise<void>;
  find(scope: string, items: readonly string[]): Promise<Signoff[]>;
}

export class NothingToSignOff extends InputError {}

/** Where a sign-off holds: in the repository's series or, with none, for the very commit or patch. */
export function signoffScope({ task, subject }: Pick<Report, "task" | "subject">): string | undefined {
  const [repo, series] = [repoOf(task), task.signoffs?.series ?? task.series];
  const change = task.kind === "commit" ? subject.head : subject.patch_digest;
  if (series === undefined && change === undefined) return undefined;
  return JSON.stringify([repo && normalizeRepo(repo), series === undefined ? { change } : { series }]);
}

/** The sign-offs that hold for some items of a review, which may still be under way. */
export async function signoffsOn(
  review: Pick<Report, "task" | "subject">,
  items: readonly string[],
  records: Pick<SignoffRecords, "find">,
): Promise<Signoff[]> {
  const counted = items.filter((item) => review.task.signoffs?.items?.includes(item) ?? true);
  const scope = counted.length > 0 && signoffScope(review);
  return scope ? records.find(scope, [...new Set(counted)]) : [];
}

/** The sign-offs that hold for a report's items. */
export function signoffsFor(report: Report, records: Pick<SignoffRecords, "find">): Promise<Signoff[]> {
  const items = report.checks.flatMap(({ objections }) => objections.flatMap(({ item }) => item?.item ?? []));
  return signoffsOn(report, items, records);
}

/**
 * Records a person's answer to a review's open items, and returns the task that reviews the same commits again, in the
 * same series and with no id. The caller has made sure that `by` may sign off. Throws InputError.
 */
export async function giveSignoff(
  manifest: Manifest,
  { by, why, items }: SignoffRequest & { by: string },
  records: SignoffRecords,
): Promise<Task> {
  const { outcome, signoff } = manifest;
  const scope = signoffScope(manifest);
  if (outcome !== "inconclusive" || !signoff?.needed.length || !scope) {
    const cause = outcome === "rejected" ? "a sign-off never lifts a rejection" : "it has no open item";
    throw new NothingToSignOff(`there is nothing to sign off: the review is ${outcome}, and ${cause}`);
  }
  const chosen = new Set(
    (items?.map((typed) => itemAt(typed, signoff.needed)) ?? signoff.needed).map(({ item }) => item),
  );
  const again = retryOf(manifest, { sameBase: true });
  const at = new Date().toISOString();
  await records.add(
    scope,
    [...chosen].map((item) => ({ item, by, why, at })),
  );
  return again;
}

function itemAt(typed: string, open: SignoffItem[]): SignoffItem {
  const start = typed.toLowerCase().replace(/^(?!sha256:)/, "sha256:");
  const [found, ...others] = open.filter(({ item }) => item.startsWith(start));
  if (!found) throw new InputError(`${typed} is not one of the review's open items`);
  if (others.some(({ item }) => item !== found.item))
    throw new InputError(`${typed} matches several items; give more digits`);
  return found;
}
