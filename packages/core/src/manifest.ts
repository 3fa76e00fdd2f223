import { z } from "zod";
import { digestSchema } from "./fields.ts";
import { KINDS, OUTCOMES } from "./outcome.ts";
import { POLICY_SOURCES, policySchema, policySectionsSchema } from "./policy/schema.ts";
import { OWNERS } from "./reasons.ts";
import { causeShape, evidenceShape, runRecordSchema, warningSchema } from "./report.ts";
import { signoffStateSchema } from "./signoff.ts";
import { parseTask, type Task, taskSchema } from "./task.ts";
import { tolerant } from "./tolerant.ts";

/** The code is any text, since a later release may have signed one that this release does not know. */
const reasonSchema = z.object({ code: z.string(), owner: z.enum(OWNERS), message: z.string(), ...causeShape });
export type Reason = z.infer<typeof reasonSchema>;

const checkResultSchema = z.object({
  name: z.string(),
  status: z.enum(["pass", "fail", "error", "skipped"]),
  message: z.string(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

const seriesSchema = z.object({
  name: z.string(),
  attempt: z.int(),
  score_history: z.array(z.number()),
  plateau: z.boolean(),
});
export type SeriesStanding = z.infer<typeof seriesSchema>;

const knownFields = z.object({
  schema: z.literal("veto.manifest.v1"),
  id: z.string(),
  status: z.literal("complete"),
  kind: z.enum(KINDS),
  outcome: z.enum(OUTCOMES),
  tenant: z.string(),
  submitter: z.string(),
  task: taskSchema,
  reasons: z.array(reasonSchema),
  warnings: z.array(warningSchema),
  review: z
    .object({ pass: z.boolean(), score: z.number(), reasons: z.array(z.string()), next_hint: z.string() })
    .nullable(),
  checks: z.array(checkResultSchema),
  policy: policySchema.nullable(),
  policy_digest: digestSchema.nullable(),
  policy_source: z.enum(POLICY_SOURCES).nullable(),
  minimum_policy: policySectionsSchema.optional(),
  ...evidenceShape,
  signoff: signoffStateSchema.optional(),
  series: seriesSchema.optional(),
  verdict_digest: digestSchema,
  run: runRecordSchema.extend({ accepted_at: z.iso.datetime() }),
});
export const manifestSchema = tolerant(knownFields);
export type Manifest = z.infer<typeof manifestSchema>;

export const envelopeSchema = z.object({
  payloadType: z.string(),
  payload: z.string(),
  signatures: z.array(z.object({ keyid: z.string().optional(), sig: z.string() })),
});
export type Envelope = z.infer<typeof envelopeSchema>;

/** The task that reviews a manifest's commits afresh, with no id and no series. Throws InputError for a newer release's. */
export function replayOf({ task, subject, signoff }: Manifest): Task {
  const { id: _id, series, supersede: _supersede, sequence: _sequence, follows: _follows, ...fresh } = task;
  // It counts the sign-offs that the review had, and none that was given since.
  if (signoff)
    fresh.signoffs = { ...(series && { series }), ...task.signoffs, items: signoff.given.map(({ item }) => item) };
  const commits = fresh.kind !== "bundle" && {
    ...(subject.base && { base: subject.base }),
    ...(subject.head && fresh.kind !== "patch" && { head: subject.head }),
    ...(subject.integrates && fresh.kind !== "finding" && { integrates: subject.integrates }),
  };
  return parseTask({ ...fresh, ...commits }, "the review's task needs a newer release of Veto");
}
