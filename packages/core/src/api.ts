// The bodies of the HTTP API. The producer, its OpenAPI document, the client and the page all take them from here.
import { z } from "zod";
import { choice, nameSchema, tenantSchema } from "./fields.ts";
import { FORGE_KINDS } from "./forge-api.ts";
import { LIMITS } from "./limits.ts";
import { progressSchema } from "./live.ts";
import { manifestSchema } from "./manifest.ts";
import { KINDS, OUTCOMES } from "./outcome.ts";
import { policySectionsSchema } from "./policy/schema.ts";
import { OWNERS } from "./reasons.ts";
import { repoSchema } from "./repo.ts";
import { seriesEntrySchema } from "./series.ts";
import { signoffSchema } from "./signoff.ts";
import { timeSchema } from "./time.ts";
import { tolerant } from "./tolerant.ts";

export const STATES = ["queued", "running", "done"] as const;
export type State = (typeof STATES)[number];

/** `POST /v1/reviews` answers with a list of these, and `DELETE /v1/reviews/ID` with one. */
export const receiptSchema = z.object({ id: z.string(), state: z.enum(STATES) });
export type Receipt = z.infer<typeof receiptSchema>;
export const receiptsSchema = z.object({ reviews: z.array(receiptSchema) });

export const reviewSummarySchema = receiptSchema.extend({
  kind: tolerant(z.enum(KINDS)),
  submitter: z.string(),
  accepted_at: z.iso.datetime(),
  finished_at: z.iso.datetime().optional(),
  outcome: z.enum(OUTCOMES).optional(),
  reasons: z.array(z.object({ code: z.string(), owner: z.enum(OWNERS) })),
  repo: z.string().optional(),
  head: z.string().optional(),
  /** What the task called its head, such as a branch's name, once `head` is the commit that was judged. */
  ref: z.string().optional(),
  /** A finding's title, or the label `title`. */
  title: z.string().optional(),
  series: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional(),
  /** With the filter `needs_signoff`: how many items are open, the first few, and how many lines there are to read. */
  asks: z
    .object({
      items: z.int(),
      first: z.array(z.object({ kind: z.string(), name: z.string() })),
      lines: z.int().optional(),
    })
    .optional(),
});
export type ReviewSummary = z.infer<typeof reviewSummarySchema>;

/** `GET /v1/reviews/ID?wait=SECONDS`. Until it is done it has its progress and, if that was asked for, its `summary`. */
export const reviewStatusSchema = receiptSchema.extend({
  ...progressSchema.shape,
  summary: reviewSummarySchema.optional(),
  manifest: manifestSchema.optional(),
});
export type ReviewStatus = z.infer<typeof reviewStatusSchema>;

const label = z.string().describe("KEY or KEY=VALUE");

/** The query of `GET /v1/reviews`. A review must meet every condition. */
export const reviewFilterSchema = z
  .strictObject({
    state: choice([...STATES, "in_flight"]).describe("in_flight is queued or running"),
    kind: choice(KINDS),
    outcome: choice(OUTCOMES),
    needs_signoff: z
      .union([z.boolean(), z.stringbool()])
      .describe("Only what waits for a sign-off, oldest first: nothing that is answered, superseded or closed"),
    reason: z.string(),
    owner: choice(OWNERS),
    repo: repoSchema,
    series: z.string(),
    label: z.union([label, z.array(label).max(64)]),
    since: timeSchema("start").describe("Accepted then or later: a day in UTC, or a time with its offset"),
    until: timeSchema("end").describe("Accepted then or earlier"),
    finished_since: timeSchema("start").describe("Finished then or later"),
    finished_until: timeSchema("end").describe("Finished then or earlier"),
    q: z
      .string()
      .describe(
        "Words that all occur in the id, title, repository, head, branch, series or a label, in any letter case",
      ),
    limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageSize),
    cursor: z.string().max(1000),
  })
  .partial();
export type ReviewFilter = z.infer<typeof reviewFilterSchema>;

/** Newest first. A page can be short, or empty, and still have a cursor. */
export const reviewPageSchema = z.object({ reviews: z.array(reviewSummarySchema), next_cursor: z.string().nullable() });
export type ReviewPage = z.infer<typeof reviewPageSchema>;

/** `GET /v1/reviews/ID/sequel` */
export const sequelSchema = z.object({
  answers: z.array(signoffSchema).describe("The sign-offs that the review's open items have been given since"),
  latest: z.string().optional().describe("The latest review of the same change, if that is another"),
  closed: z.boolean().optional().describe("Its pull request was closed while it waited"),
});
export type Sequel = z.infer<typeof sequelSchema>;

/** `GET /v1/repositories` */
export const repositoriesSchema = z.object({ repositories: z.array(z.string()) });

/** `GET /v1/series/NAME` */
export const seriesViewSchema = z.object({
  name: z.string(),
  attempts: z.array(seriesEntrySchema),
  score_history: z.array(z.number()),
  plateau: z.boolean(),
  next_hint: z.string(),
});
export type SeriesView = z.infer<typeof seriesViewSchema>;

export const WINDOWS = ["1h", "24h", "7d"] as const;
export type StatsWindow = (typeof WINDOWS)[number];

const counts = z.record(z.string(), z.int());

/** `GET /v1/stats?window=1h`: one bucket a minute for `1h`, and one an hour otherwise. Oldest first, with no gaps. */
export const statsSchema = z.object({
  window: z.enum(WINDOWS),
  bucket_s: z.int(),
  /** `backlog` is the most tasks that were in flight at once during the bucket. `reasons` is by code. */
  buckets: z.array(z.object({ start: z.iso.datetime(), outcomes: counts, reasons: counts, backlog: z.int() })),
  in_flight: z.int(),
  oldest_age_s: z.number(),
});
export type Stats = z.infer<typeof statsSchema>;

/** `GET /v1/keys` */
export const keysSchema = z.object({
  keys: z.array(z.object({ keyid: z.string(), pem: z.string(), current: z.boolean() })),
});
export type PublicKey = z.infer<typeof keysSchema>["keys"][number];

export const SCOPES = ["read", "submit", "review", "policy", "admin", "signoff"] as const;
export type Scope = (typeof SCOPES)[number];

/** `POST /v1/tokens`. The tenant defaults to the caller's. */
export const tokenRequestSchema = z.strictObject({
  name: nameSchema,
  tenant: tenantSchema.optional(),
  scopes: z.array(choice(SCOPES)).min(1),
  expires_at: timeSchema("end").optional().describe("Default: when the caller's own token expires, or never"),
});
export type TokenRequest = z.infer<typeof tokenRequestSchema>;

/** `GET /v1/me` */
export const callerSchema = z.object({
  name: z.string(),
  tenant: z.string(),
  scopes: z.array(tolerant(z.enum(SCOPES))),
  expires_at: z.iso.datetime().optional(),
  forge: z.string().optional().describe("Set for a person who has signed in with this forge"),
});
export type Caller = z.infer<typeof callerSchema>;

/** `GET /auth/forges` */
export const signInForgesSchema = z.object({
  forges: z.array(z.object({ name: z.string(), kind: z.enum(FORGE_KINDS) })),
});

/** `DELETE /v1/tokens/ID` answers with one, and `GET /v1/tokens` with a list. */
export const tokenInfoSchema = callerSchema.omit({ forge: true }).extend({
  id: z.string(),
  created_at: z.iso.datetime(),
  revoked_at: z.iso.datetime().optional(),
});
export type TokenInfo = z.infer<typeof tokenInfoSchema>;
export const tokensSchema = z.object({ tokens: z.array(tokenInfoSchema) });

/** The only answer that holds the secret. */
export const newTokenSchema = tokenInfoSchema.extend({ token: z.string() });
export type NewToken = z.infer<typeof newTokenSchema>;

/** `PUT /v1/tenants/NAME` changes the fields that it is given. */
export const tenantSettingsSchema = z.strictObject({
  allowed_repos: z.array(repoSchema).max(1000),
  trusted_branches: z.array(z.string().min(1).max(1024)).max(100).describe("HEAD is the default branch"),
  max_backlog: z.int().min(1),
  max_backlog_mb: z.int().min(1),
  rate_per_minute: z.int().min(1).nullable(),
  max_slots: z.int().min(1).nullable().optional().describe("How many of its reviews may run commands at once"),
  minimum_policy: policySectionsSchema.nullable().optional().describe("What no repository or task can lower"),
});
export type TenantSettings = z.infer<typeof tenantSettingsSchema>;
export const tenantInfoSchema = z.object({
  name: tenantSchema,
  ...tenantSettingsSchema.shape,
  minimum_policy: tolerant(policySectionsSchema).nullable().optional(),
});
export type Tenant = z.infer<typeof tenantInfoSchema>;
/** `GET /v1/tenants` */
export const tenantsSchema = z.object({ tenants: z.array(tenantInfoSchema) });

/** RFC 9457 */
export const problemSchema = z.object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });
export type Problem = z.infer<typeof problemSchema>;
