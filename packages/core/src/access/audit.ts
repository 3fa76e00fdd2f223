// The audit trail: who allowed what, and who changed a setting.
import { z } from "zod";
import { tenantSchema } from "../fields.ts";
import { LIMITS } from "../limits.ts";
import { normalizeRepo, repoSchema } from "../repo.ts";
import { timeSchema } from "../time.ts";

const VERBS = {
  signoff: ["given", "withdrawn"],
  queue: ["entered", "left", "frozen", "thawed", "landed"],
  flaky: ["added", "removed"],
  token: ["created", "revoked"],
  secret: ["set", "removed"],
  tenant: ["changed"],
  forge: ["added", "removed", "watched", "unwatched"],
  webhook: ["added", "removed"],
} as const;
type Topic = keyof typeof VERBS;
export type AuditAction = { [Name in Topic]: `${Name}.${(typeof VERBS)[Name][number]}` }[Topic];

const ACTIONS = Object.entries(VERBS).flatMap(([topic, verbs]) => verbs.map((verb) => `${topic}.${verb}`));

/** The action is any text, since a later release may have recorded one that this release does not know. */
export const auditEntrySchema = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  tenant: z.string(),
  action: z.string(),
  by: z.string().describe("A token's name, or a login on the forge"),
  repo: z.string().optional(),
  pull: z.int().optional(),
  review: z.string().optional(),
  target: z.string().optional().describe("The name of the token, secret, test, forge or branch"),
  why: z.string().optional(),
  details: z.record(z.string(), z.unknown()).optional(),
});
export type AuditEntry = z.infer<typeof auditEntrySchema>;

/** Equal entries are one. So whoever may record an action twice gives `at`, which is otherwise the present. */
export type NewAuditEntry = Omit<AuditEntry, "id" | "at" | "tenant" | "action"> & {
  action: AuditAction;
  at?: string | undefined;
};

const actionSchema = z
  .string()
  .trim()
  .toLowerCase()
  .refine(
    (typed) => ACTIONS.some((action) => isAction(action, typed)),
    `expected one of ${ACTIONS.join(", ")}, or its first word`,
  );

/** The query of `GET /v1/audit`. An entry must meet every condition. */
export const auditFilterSchema = z
  .strictObject({
    tenant: tenantSchema.describe("Default: the caller's. Only the operator may name another"),
    action: actionSchema.describe("Such as signoff.given, or signoff for both of its actions"),
    by: z.string().trim(),
    repo: repoSchema,
    pull: z.coerce.number<number>().int().min(1),
    review: z.string(),
    since: timeSchema("start"),
    until: timeSchema("end"),
    limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageSize),
    cursor: z.string().max(100),
  })
  .partial();
export type AuditFilter = z.infer<typeof auditFilterSchema>;

/** Newest first. A page can be short, or empty, and still have a cursor. */
export const auditPageSchema = z.object({ entries: z.array(auditEntrySchema), next_cursor: z.string().nullable() });
export type AuditPage = z.infer<typeof auditPageSchema>;

/** An entry as an event, and as the body of a webhook. Its type is `audit.` and the action. */
export const auditEventSchema = auditEntrySchema.extend({ type: z.string(), timestamp: z.iso.datetime() });
export type AuditEvent = z.infer<typeof auditEventSchema>;

/** `GET /v1/audit/events` */
export const auditEventPageSchema = z.object({
  events: z.array(auditEventSchema),
  next_cursor: z.string(),
  gap: z.boolean().optional().describe("Some events after the given cursor are no longer kept"),
});
export type AuditEventPage = z.infer<typeof auditEventPageSchema>;

/** Whoever may read a repository's reviews may read these entries too. The others are for administrators. */
export function isAboutReviews({ action }: AuditEntry): boolean {
  return ["signoff", "queue", "flaky"].some((topic) => isAction(action, topic));
}

/** For all conditions but those on time. */
export function matchesAuditFilter(entry: AuditEntry, { action, by, repo, pull, review }: AuditFilter): boolean {
  return (
    (!action || isAction(entry.action, action)) &&
    (!by || entry.by.toLowerCase() === by.toLowerCase()) &&
    (!repo || (entry.repo !== undefined && normalizeRepo(entry.repo) === normalizeRepo(repo))) &&
    (!pull || entry.pull === pull) &&
    (!review || entry.review === review)
  );
}

function isAction(action: string, wanted: string): boolean {
  return action === wanted || action.startsWith(`${wanted}.`);
}
