import { digestSchema } from "@veto/core";
import { z } from "zod";
import {
  actorType,
  amount,
  count,
  extensions,
  fraction,
  identifier,
  moment,
  name,
  ordinal,
  setOf,
  text,
} from "./fields.ts";

const input = z.strictObject({
  id: name,
  type: z.enum(["file", "directory", "git_ref", "dataset", "url", "text", "json", "other"]),
  locator: text,
  digest: digestSchema.optional(),
});

const output = z.strictObject({
  id: name,
  type: z.enum(["patch", "file", "report", "test_result", "dataset", "decision", "review", "other"]),
  description: name,
  media_type: text.optional(),
});

const dependency = z.strictObject({
  work_unit_id: name,
  relationship: z.enum(["requires", "blocks", "informs", "validates", "derived_from"]),
  condition: text.optional(),
});

const requirements = z.strictObject({
  capabilities: setOf(name),
  resources: z.strictObject({
    cpu_cores_min: amount,
    memory_mb_min: count,
    disk_mb_min: count.optional(),
    gpu: z.enum(["none", "optional", "required"]),
    accelerator_capabilities: setOf(name).optional(),
  }),
});

const security = z.strictObject({
  risk_class: z.enum(["low", "medium", "high", "critical"]),
  data_classification: z.enum(["public", "internal", "confidential", "restricted"]),
  minimum_worker_trust: z.enum(["untrusted", "identified", "trusted", "attested"]),
  sandbox_required: z.boolean(),
  notes: text.optional(),
});

const permissions = z
  .strictObject({
    network: z.enum(["none", "allowlist", "unrestricted"]),
    network_allowlist: setOf(name).optional(),
    filesystem_write: setOf(text),
    secrets: setOf(text),
    process_execution: z.boolean(),
  })
  .refine((it) => it.network !== "allowlist" || it.network_allowlist?.length, "allowlist needs a network_allowlist");

const verificationPolicy = z
  .strictObject({
    strategy: z.enum(["all_required", "quorum", "threshold", "custom"]),
    independent_from_worker: z.boolean(),
    minimum_independent_verifiers: count,
    quorum: ordinal.optional(),
    acceptance_rule: text.optional(),
  })
  .refine((it) => it.strategy !== "quorum" || it.quorum, "the strategy quorum needs a quorum");

const validator = z.strictObject({
  id: name,
  type: z.enum(["test", "review", "schema", "lint", "security", "formal", "reproduction", "benchmark", "other"]),
  required: z.boolean(),
  command: z.array(text).min(1).optional(),
  description: text.optional(),
});

const evidenceRequirement = z.strictObject({
  type: z.enum(["test_output", "review", "benchmark", "citation", "trace", "attestation", "artifact_hash", "other"]),
  required: z.boolean(),
  description: text.optional(),
});

const budget = z
  .strictObject({ wall_seconds: amount, compute_units: amount, human_minutes: amount, tokens: count })
  .partial()
  .extend({ project_spend_usd_max: amount, paid_fallback_allowed: z.boolean() });

const provenance = z
  .strictObject({ source_revision: text, created_at: moment, parent_work_unit_ids: setOf(text) })
  .partial()
  .extend({ created_by: name, creator_type: actorType, source: name });

/** WorkUnit v0.2: what was asked for, and which paths may change. */
export const workUnitSchema = z.strictObject({
  schema_version: z.literal("0.2"),
  id: identifier,
  version: ordinal,
  kind: z.enum([
    "coding",
    "testing",
    "review",
    "benchmarking",
    "documentation",
    "research",
    "integration",
    "governance",
    "other",
  ]),
  objective: name,
  context: z
    .strictObject({ summary: text, references: setOf(text), max_context_bytes: count })
    .partial()
    .optional(),
  inputs: z.array(input),
  outputs: z.array(output).min(1),
  dependencies: z.array(dependency),
  requirements,
  constraints: z.strictObject({ allowed_paths: setOf(text), forbidden_paths: setOf(text), policies: setOf(text) }),
  uncertainty: z.array(
    z.strictObject({ statement: name, confidence: fraction.optional(), resolution_strategy: text.optional() }),
  ),
  security,
  permissions,
  verification_policy: verificationPolicy,
  validators: z.array(validator).min(1),
  evidence_requirements: z.array(evidenceRequirement).min(1),
  budget,
  provenance,
  failure_semantics: z.strictObject({
    retryable: z.boolean(),
    max_attempts: ordinal,
    on_failure: z.enum(["stop", "retry", "replan", "escalate", "continue_degraded"]),
  }),
  extensions,
});

export type WorkUnit = z.infer<typeof workUnitSchema>;
