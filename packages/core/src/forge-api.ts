// The bodies of the HTTP API for forges, merge queues, events and outgoing webhooks.
import { z } from "zod";
import { choice, tenantSchema } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { KINDS, OUTCOMES } from "./outcome.ts";
import { tolerant } from "./tolerant.ts";

export const FORGE_KINDS = ["gitea", "github", "gitlab"] as const;
export type ForgeKind = (typeof FORGE_KINDS)[number];

export const forgeNameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,62}$/, "expected up to 63 letters, digits, - and _");

export const webAddressSchema = z
  .url({ protocol: /^https?$/, error: "expected an address that starts with http:// or https://" })
  .max(2048)
  .refine(
    (url) => !URL.canParse(url) || !(new URL(url).username || new URL(url).password),
    "must not contain credentials",
  );

const tokenSchema = z.string().regex(/^[!-~]{1,4096}$/, "expected one token of ASCII characters, with no spaces");

/** `PUT /v1/forges/NAME`. It has a token, or a GitHub App's id and key. */
export const forgeRequestSchema = z.strictObject({
  kind: choice(FORGE_KINDS),
  url: webAddressSchema,
  token: tokenSchema.optional(),
  fetch_token: tokenSchema.optional().describe("A token that can only read. Workers fetch with it"),
  app_id: z.int().positive().optional(),
  private_key: z.string().max(16_384).optional(),
  reviewer: z.string().min(1).max(200).optional(),
  bots: z.array(z.string().min(1).max(200)).max(200).optional().describe("Accounts that never sign off"),
  oauth_client_id: tokenSchema.optional().describe("The OAuth application through which people sign in"),
  oauth_secret: tokenSchema.optional(),
  tenant: tenantSchema.optional(),
});
export type ForgeRequest = z.infer<typeof forgeRequestSchema>;

/** GitLab's groups can nest. */
const repositorySchema = z
  .string()
  .max(500)
  .regex(/^(?:(?!\.\.?\/)[\w.-]+\/)+(?:(?!\.\.?$)[\w.-]+|\*)$/, "expected OWNER/REPO or OWNER/*");

export const repositoryQuerySchema = z.strictObject({ repository: repositorySchema });

/** `POST /v1/forges/NAME/repositories` */
export const watchRequestSchema = repositoryQuerySchema.extend({
  shadow: z.boolean().optional().describe("Reviews, and writes no status or comment"),
  protect: z.boolean().optional().describe("Sets the default branch's rule so that no change gets round Veto"),
  webhook: z.boolean().optional().describe("With false, Veto installs none, and polls"),
});
export type WatchRequest = z.infer<typeof watchRequestSchema>;

/** What lets a change into one repository's default branch without Veto. */
export const gateCheckSchema = z.object({ repository: z.string(), gaps: z.array(z.string()) });
export type GateCheck = z.infer<typeof gateCheckSchema>;
/** `GET /v1/forges/NAME/check` */
export const gateChecksSchema = z.object({ checks: z.array(gateCheckSchema) });

export const watchInfoSchema = z.object({
  forge: z.string(),
  repository: z.string(),
  address: z.string(),
  hook_url: z.string(),
  warnings: z.array(z.string()),
  watched: z
    .array(gateCheckSchema.extend({ shadow: z.boolean(), webhook: z.boolean() }))
    .default([])
    .describe("Each repository that this request covered"),
});
export type WatchInfo = z.infer<typeof watchInfoSchema>;

export const forgeInfoSchema = z.object({
  name: z.string(),
  kind: z.enum(FORGE_KINDS),
  url: z.string(),
  tenant: z.string(),
  account: z.string(),
  reviewer: z.string().optional(),
  repositories: z.array(z.string()),
  shadow: z.array(z.string()).optional().describe("Those of them that are watched in shadow"),
});
export type ForgeInfo = z.infer<typeof forgeInfoSchema>;
export const forgesSchema = z.object({ forges: z.array(forgeInfoSchema) });

/** `POST /v1/queues/freeze` and `/v1/queues/thaw`. Without `branch` it is about all of the repository's queues. */
export const freezeRequestSchema = z.strictObject({
  repository: repositorySchema,
  forge: forgeNameSchema.optional().describe("Default: every forge that has such a repository"),
  branch: z.string().min(1).max(255).optional(),
  why: z.string().max(500).optional(),
});
export type FreezeRequest = z.infer<typeof freezeRequestSchema>;

export const freezeSchema = z.object({
  forge: z.string(),
  repository: z.string(),
  branch: z.string().optional(),
  by: z.string(),
  why: z.string().optional(),
  at: z.iso.datetime(),
});
export type Freeze = z.infer<typeof freezeSchema>;
export const freezesSchema = z.object({ freezes: z.array(freezeSchema) });

export const mergeQueueSchema = z.object({
  forge: z.string(),
  repository: z.string(),
  branch: z.string(),
  window: z.int().describe("How many entries are tested side by side"),
  frozen: freezeSchema.optional(),
  entries: z.array(
    z.object({
      number: z.int(),
      head: z.string(),
      by: z.string(),
      queued_at: z.iso.datetime(),
      state: z.enum(["waiting", "testing", "passed", "failed", "landing"]),
      review: z.string().optional(),
      waits_for: z.string().optional().describe("Why it holds no place yet"),
      title: z.string().optional(),
      url: z.string().optional(),
    }),
  ),
});
export type MergeQueue = z.infer<typeof mergeQueueSchema>;
/** `GET /v1/queues` */
export const mergeQueuesSchema = z.object({
  queues: z.array(mergeQueueSchema),
  freezes: z.array(freezeSchema).default([]),
});

/** One finished review. It is also the body of an outgoing webhook. */
export const eventSchema = z.object({
  type: z.literal("review.finished"),
  timestamp: z.iso.datetime(),
  id: z.string(),
  tenant: z.string(),
  kind: tolerant(z.enum(KINDS)),
  outcome: z.enum(OUTCOMES),
  reasons: z.array(z.object({ code: z.string(), owner: z.string() })),
  repo: z.string().optional(),
  head: z.string().optional(),
  series: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional(),
});
export type ReviewEvent = z.infer<typeof eventSchema>;

/** `GET /v1/events?after=CURSOR&wait=SECONDS` */
export const eventQuerySchema = z
  .strictObject({
    after: z.string().regex(/^\d{0,16}$/, "expected the next_cursor of an earlier page"),
    wait: z.coerce
      .number<number>()
      .min(0)
      .describe(`Seconds to wait for an event; at most ${LIMITS.waitSeconds} count`),
    limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageSize),
  })
  .partial();
export type EventQuery = z.infer<typeof eventQuerySchema>;

export const eventPageSchema = z.object({
  events: z.array(eventSchema),
  next_cursor: z.string(),
  gap: z.boolean().optional().describe("Some events after the given cursor are no longer kept"),
});
export type EventPage = z.infer<typeof eventPageSchema>;

const eventLog = z.enum(["reviews", "audit"]).optional().describe("Default: reviews");

/** `POST /v1/webhooks` */
export const webhookRequestSchema = z.strictObject({
  url: webAddressSchema,
  tenant: tenantSchema.optional(),
  events: eventLog,
});
export type WebhookRequest = z.infer<typeof webhookRequestSchema>;

export const webhookInfoSchema = z.object({
  id: z.string(),
  url: z.string(),
  tenant: z.string(),
  events: eventLog,
  created_at: z.iso.datetime(),
  disabled_at: z.iso.datetime().optional().describe("When the address answered 410"),
});
export type WebhookInfo = z.infer<typeof webhookInfoSchema>;
export const webhooksSchema = z.object({ webhooks: z.array(webhookInfoSchema) });

/** The only answer that holds the secret. */
export const newWebhookSchema = webhookInfoSchema.extend({ secret: z.string() });
export type NewWebhook = z.infer<typeof newWebhookSchema>;
