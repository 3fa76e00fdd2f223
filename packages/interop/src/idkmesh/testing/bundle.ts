import { join } from "node:path";
import { canonicalJson, sha256 } from "@veto/core";
import { scratchFolder, writeFiles } from "../../../../../test/support/scratch.ts";

const VALIDATORS = ["result-manifest-schema", "independent-review"];

export const patchOf = (path = "src/app.py", hunk = "@@ -1 +1 @@\n-eval(x)\n+parse(x) # é\n") =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunk}`;

export const BY_VERSION = {
  "0.2": ["0.1.1", { required_added_text: ["parse(x) # é"] }],
  "0.3": ["0.2.0", { required_added_substrings: ["parse(", "é"] }],
  "0.4": ["0.3.0", { required_added_substrings: ["parse("], required_removed_substrings: ["eval("] }],
};

const workUnit = () => ({
  schema_version: "0.2",
  id: "demo/no-eval",
  version: 1,
  kind: "coding",
  objective: "Stop evaluating the café's input.",
  inputs: [],
  outputs: [{ id: "fix", type: "patch", description: "The fix." }],
  dependencies: [],
  requirements: { capabilities: [], resources: { cpu_cores_min: 0.5, memory_mb_min: 64, gpu: "none" } },
  constraints: { allowed_paths: ["src/*"], forbidden_paths: ["src/keys/*"], policies: [] },
  uncertainty: [],
  security: {
    risk_class: "low",
    data_classification: "public",
    minimum_worker_trust: "untrusted",
    sandbox_required: true,
  },
  permissions: { network: "none", filesystem_write: ["*.py"], secrets: [], process_execution: false },
  verification_policy: { strategy: "all_required", independent_from_worker: true, minimum_independent_verifiers: 1 },
  validators: VALIDATORS.map((id) => ({ id, type: "other", required: true })),
  evidence_requirements: [{ type: "review", required: true }],
  budget: { project_spend_usd_max: 0, paid_fallback_allowed: false },
  provenance: { created_by: "planner", creator_type: "agent", source: "backlog", source_revision: "r1" },
  failure_semantics: { retryable: true, max_attempts: 2, on_failure: "retry" },
});

const planFor = (digest, version) => ({
  schema_version: version,
  id: "demo/plan",
  binding: { work_unit_id: "demo/no-eval", work_unit_version: 1, work_unit_digest: digest, source_revision: "r1" },
  visibility: "hidden",
  execution_mode: "metadata_only",
  verifier: {
    id: "idkmesh-local-verifier",
    type: "system",
    adapter: "deterministic-patch-verifier",
    adapter_version: BY_VERSION[version][0],
  },
  required_validator_ids: [...VALIDATORS],
  candidate_artifact_id: "fix",
  backend: {
    type: "unified_diff",
    max_candidate_bytes: 1000,
    max_log_bytes: 100,
    required_log_types: ["stdout"],
    require_nonempty_patch: true,
    verify_log_digests: true,
    ...BY_VERSION[version][1],
  },
  policy: {
    require_plan_outside_candidate_root: true,
    require_output_outside_candidate_root: true,
    require_verifier_distinct_from_worker: true,
  },
});

const manifestFor = (digest, patch) => ({
  schema_version: "0.1",
  id: "demo/attempt-1",
  work_unit_id: "demo/no-eval",
  work_unit_version: 1,
  attempt: 1,
  worker: { id: "coder", type: "agent", adapter: "shell" },
  status: "succeeded",
  started_at: "2026-01-01T00:00:00.123456Z",
  finished_at: "2026-01-01T01:01:00+01:00",
  produced_artifacts: [{ id: "fix", type: "patch", locator: "fix.patch", digest: sha256(patch) }],
  logs: [{ type: "stdout", locator: "logs/out", digest: sha256("done\n") }],
  metrics: { tries: 1, cost: null },
  resources: { wall_seconds: 60 },
  self_report: { summary: "Done.", claims: [] },
  provenance: { work_unit_digest: digest, source_revision: "r1", environment: {} },
  verification_request: { expected_validator_ids: [...VALIDATORS], evidence_artifact_ids: [] },
});

/** A sound bundle on disk. `editUnit` runs before the others are bound to the work unit, and `edit` after. */
export function writeBundle({ version = "0.2", patch = patchOf(), editUnit, edit, files, paths } = {}) {
  const folder = scratchFolder();
  const unit = workUnit();
  editUnit?.(unit);
  const digest = sha256(canonicalJson(unit));
  const documents = { unit, plan: planFor(digest, version), manifest: manifestFor(digest, patch) };
  edit?.(documents);
  const texts = Object.entries(documents).map(([name, value]) => [`${name}.json`, JSON.stringify(value)]);
  writeFiles(folder, { ...Object.fromEntries(texts), "root/fix.patch": patch, "root/logs/out": "done\n", ...files });
  const names = {
    work_unit: "unit.json",
    result_manifest: "manifest.json",
    evaluator_plan: "plan.json",
    candidate_root: "root",
    ...paths,
  };
  return {
    folder,
    documents,
    paths: Object.fromEntries(Object.entries(names).map(([key, name]) => [key, join(folder, name)])),
  };
}

export function memoryBlobs() {
  const held = new Map();
  return {
    held,
    get: async (digest) => held.get(digest),
    async put(bytes) {
      held.set(sha256(bytes), Buffer.from(bytes));
      return sha256(bytes);
    },
  };
}
