import { z } from "zod";
import type { NewAuditEntry } from "./access/audit.ts";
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

/** `POST /v1/reviews/ID/withdrawal`. Without `items`, every sign-off that holds for the review. */
export const withdrawalRequestSchema = signoffRequestSchema.partial();
export type WithdrawalRequest = z.infer<typeof withdrawalRequestSchema>;

/** One tenant's sign-offs. The first for an item in a scope stays, until it is withdrawn. */
export interface SignoffRecords {
  add(scope: string, signoffs: readonly Signoff[]): Promise<void>;
  withdraw(scope: string, items: readonly string[]): Promise<void>;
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

/** The sign-offs that hold now for a finished review's items, whether it had them or not. */
export async function signoffsHeld(manifest: Manifest, records: Pick<SignoffRecords, "find">): Promise<Signoff[]> {
  const scope = signoffScope(manifest);
  return scope === undefined ? [] : records.find(scope, [...new Set(allItems(manifest).map(({ item }) => item))]);
}

/** Whether one was given or withdrawn since the review was signed. A replay ignores those that it left out. */
export async function signoffsChanged(manifest: Manifest, records: Pick<SignoffRecords, "find">): Promise<boolean> {
  const items = allItems(manifest).map(({ item }) => item);
  const held = new Set((await signoffsOn(manifest, items, records)).map(({ item }) => item));
  const { needed = [], given = [] } = manifest.signoff ?? {};
  return needed.some(({ item }) => held.has(item)) || given.some(({ item }) => !held.has(item));
}

/** The digests of the open items that a request names. Throws InputError. */
export function itemsToSignOff({ outcome, signoff }: Manifest, typed: string[] | undefined): string[] {
  if (outcome !== "inconclusive" || !signoff?.needed.length) {
    const cause = outcome === "rejected" ? "a sign-off never lifts a rejection" : "it has no open item";
    throw new NothingToSignOff(`there is nothing to sign off: the review is ${outcome}, and ${cause}`);
  }
  return chosenItems(signoff.needed, typed, "open items");
}

/** The sign-offs that a request to withdraw names. Throws InputError. */
export async function signoffsToWithdraw(
  manifest: Manifest,
  typed: string[] | undefined,
  records: Pick<SignoffRecords, "find">,
): Promise<Signoff[]> {
  const chosen = new Set(chosenItems(allItems(manifest), typed, "items"));
  const held = (await signoffsHeld(manifest, records)).filter(({ item }) => chosen.has(item));
  if (held.length === 0) throw new NothingToSignOff("there is nothing to withdraw: no such item is signed off");
  return held;
}

type Audit = (entry: NewAuditEntry) => Promise<unknown>;

/**
 * Records a person's answer to a review's open items, and returns the task that reviews the same commits again, in the
 * same series and with no id. The caller has made sure that `by` may sign off. Throws InputError.
 */
export async function giveSignoff(
  manifest: Manifest,
  { by, why, items }: SignoffRequest & { by: string },
  records: SignoffRecords,
  audit?: Audit,
): Promise<Task> {
  const [chosen, scope] = [itemsToSignOff(manifest, items), requireScope(manifest)];
  const again = retryOf(manifest, { sameBase: true });
  const earlier = await records.find(scope, chosen);
  const answered = new Set(earlier.map(({ item }) => item));
  const fresh = chosen.filter((item) => !answered.has(item));
  if (fresh.length === 0) {
    // The same request may come again because its answer was lost.
    if (earlier.some((signoff) => signoff.by === by && signoff.why === why)) return again;
    throw new NothingToSignOff(`it is already signed off by ${[...new Set(earlier.map(({ by }) => by))].join(", ")}`);
  }
  const at = new Date().toISOString();
  // The trail comes first, so that no sign-off can count that it lacks.
  await audit?.({ action: "signoff.given", by, why, at, ...aboutItems(manifest, fresh) });
  await records.add(
    scope,
    fresh.map((item) => ({ item, by, why, at })),
  );
  return again;
}

/** Takes sign-offs back, and returns the same task as `giveSignoff`. Throws InputError. */
export async function takeBackSignoff(
  manifest: Manifest,
  { by, why, items }: WithdrawalRequest & { by: string },
  records: SignoffRecords,
  audit: Audit,
): Promise<Task> {
  const withdrawn = (await signoffsToWithdraw(manifest, items, records)).map(({ item }) => item);
  const again = retryOf(manifest, { sameBase: true });
  await audit({ action: "signoff.withdrawn", by, why, ...aboutItems(manifest, withdrawn) });
  await records.withdraw(requireScope(manifest), withdrawn);
  return again;
}

function requireScope(manifest: Manifest): string {
  const scope = signoffScope(manifest);
  if (scope === undefined) throw new NothingToSignOff("there is nothing to sign off: the review judged no change");
  return scope;
}

function allItems({ signoff }: Manifest): SignoffItem[] {
  return signoff ? [...signoff.needed, ...signoff.given] : [];
}

function aboutItems(manifest: Manifest, digests: string[]): Omit<NewAuditEntry, "action" | "by"> {
  const { id, task, subject, submitter } = manifest;
  const chosen = new Set(digests);
  const items = allItems(manifest).flatMap(({ item, kind, name }) => (chosen.has(item) ? { item, kind, name } : []));
  const pull =
    submitter.startsWith("forge:") && /^\d{1,9}$/.test(task.labels?.pull ?? "") ? Number(task.labels?.pull) : undefined;
  return { review: id, repo: repoOf(task), pull, details: { head: subject.head, items } };
}

function chosenItems(among: SignoffItem[], typed: string[] | undefined, what: string): string[] {
  const digests = [...new Set(among.map(({ item }) => item))];
  const find = (given: string): string => {
    const start = given.toLowerCase().replace(/^(?!sha256:)/, "sha256:");
    const [found, other] = digests.filter((digest) => digest.startsWith(start));
    if (!found) throw new InputError(`${given} is not one of the review's ${what}`);
    if (other) throw new InputError(`${given} matches several items; give more digits`);
    return found;
  };
  return typed ? [...new Set(typed.map(find))] : digests;
}
