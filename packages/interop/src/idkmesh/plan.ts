import { digestSchema } from "@veto/core";
import { z } from "zod";
import { extensions, identifier, logType, name, ordinal, setOf } from "./fields.ts";

const expectations = setOf(name).min(1);

const backend = z.strictObject({
  type: z.literal("unified_diff"),
  max_candidate_bytes: ordinal,
  max_log_bytes: ordinal,
  required_log_types: setOf(logType).min(1),
  require_nonempty_patch: z.literal(true),
  verify_log_digests: z.literal(true),
});

const verifier = z.strictObject({
  id: z.literal("idkmesh-local-verifier"),
  type: z.literal("system"),
  adapter: z.literal("deterministic-patch-verifier"),
});

const plan = z.strictObject({
  id: identifier,
  binding: z.strictObject({
    work_unit_id: name,
    work_unit_version: ordinal,
    work_unit_digest: digestSchema,
    source_revision: name,
  }),
  visibility: z.enum(["public", "hidden"]),
  execution_mode: z.literal("metadata_only"),
  required_validator_ids: setOf(name).min(1),
  candidate_artifact_id: name,
  policy: z.strictObject({
    require_plan_outside_candidate_root: z.literal(true),
    require_output_outside_candidate_root: z.literal(true),
    require_verifier_distinct_from_worker: z.literal(true),
  }),
  extensions,
});

export const planSchema = z.discriminatedUnion(
  "schema_version",
  [
    plan.extend({
      schema_version: z.literal("0.2"),
      verifier: verifier.extend({ adapter_version: z.literal("0.1.1") }),
      backend: backend.extend({ required_added_text: expectations }),
    }),
    plan.extend({
      schema_version: z.literal("0.3"),
      verifier: verifier.extend({ adapter_version: z.literal("0.2.0") }),
      backend: backend.extend({ required_added_substrings: expectations }),
    }),
    plan.extend({
      schema_version: z.literal("0.4"),
      verifier: verifier.extend({ adapter_version: z.literal("0.3.0") }),
      backend: backend.extend({ required_added_substrings: expectations, required_removed_substrings: expectations }),
    }),
  ],
  { error: 'expected "0.2", "0.3" or "0.4"' },
);

export type Plan = z.infer<typeof planSchema>;
