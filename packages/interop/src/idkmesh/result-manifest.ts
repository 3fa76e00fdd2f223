import { digestSchema } from "@veto/core";
import { z } from "zod";
import {
  actorType,
  amount,
  count,
  extensions,
  fraction,
  identifier,
  logType,
  moment,
  name,
  ordinal,
  setOf,
  text,
} from "./fields.ts";

const worker = z.strictObject({
  id: name,
  type: actorType,
  adapter: name,
  adapter_version: text.optional(),
  model: z.strictObject({ name, provider: text.optional(), version: text.optional() }).optional(),
});

const artifact = z.strictObject({
  id: name,
  type: z.enum(["patch", "file", "report", "test_result", "dataset", "decision", "review", "log", "other"]),
  locator: name,
  digest: digestSchema,
  media_type: text.optional(),
  description: text.optional(),
});

const resources = z
  .strictObject({
    cpu_seconds: amount,
    max_rss_mb: amount,
    compute_units: amount,
    human_minutes: amount,
    tokens: count,
  })
  .partial()
  .extend({ wall_seconds: amount });

const selfReport = z.strictObject({
  summary: text,
  claims: z.array(text),
  confidence: z
    .strictObject({ value: fraction, meaning: z.enum(["probability_of_success", "subjective", "uncalibrated"]) })
    .optional(),
});

const provenance = z.strictObject({
  work_unit_digest: digestSchema,
  source_revision: name,
  worker_config_digest: digestSchema.optional(),
  environment: z
    .strictObject({ platform: text, python: text, container_image: text, tool_versions: z.record(text, text) })
    .partial(),
});

/** ResultManifest v0.1: the worker's own account of one attempt. */
export const resultManifestSchema = z.strictObject({
  schema_version: z.literal("0.1"),
  id: identifier,
  work_unit_id: name,
  work_unit_version: ordinal,
  attempt: ordinal,
  worker,
  status: z.enum(["succeeded", "failed", "error", "timeout", "cancelled"]),
  started_at: moment,
  finished_at: moment,
  produced_artifacts: z.array(artifact),
  logs: z.array(z.strictObject({ type: logType, locator: name, digest: digestSchema.optional() })),
  metrics: z.record(text, z.number().nullable()),
  resources,
  self_report: selfReport,
  provenance,
  verification_request: z.strictObject({
    expected_validator_ids: setOf(text),
    evidence_artifact_ids: setOf(text),
    notes: text.optional(),
  }),
  extensions,
});

export type ResultManifest = z.infer<typeof resultManifestSchema>;
export type Artifact = z.infer<typeof artifact>;
