import { VERSION } from "@veto/installation";
import { dumps, float, type JsonObject } from "../python/json.ts";
import { resultIdOf } from "./binding.ts";
import type { Documents } from "./documents.ts";
import { type EvidenceRow, manifestEvidence, reviewEvidence } from "./evidence.ts";
import type { SubstringObservation } from "./expectations.ts";
import { type Finding, summarize } from "./findings.ts";
import type { Observations } from "./observations.ts";
import type { Artifact } from "./result-manifest.ts";

/** By plan version. */
const BACKENDS = {
  "0.2": { name: "unified_diff", mode: undefined },
  "0.3": { name: "unified_diff_substring", mode: "added_line_substring_all" },
  "0.4": { name: "unified_diff_transition", mode: "added_and_removed_line_substring_all" },
} as const;
/** The release of IDKMesh's plan runner whose results these follow. */
const RUNNER_VERSION = "0.3";

export interface Judgement {
  documents: Documents;
  artifact: Artifact;
  observations: Observations;
  findings: Finding[];
  started: Date;
}

/** The text of a VerificationResult v0.1. */
export function writeResult(judgement: Judgement): Buffer {
  const { documents, artifact, observations, findings, started } = judgement;
  const { plan, manifest } = documents;
  const passed = findings.length === 0;
  const ofManifest = manifestEvidence(manifest.digest);
  const ofReview = reviewEvidence(observations, artifact.media_type);
  const finished = new Date();
  const wallSeconds = Math.max(0, finished.getTime() - started.getTime()) / 1000;
  const result = {
    schema_version: "0.1",
    id: resultIdOf(documents),
    result_manifest_id: manifest.id,
    work_unit_id: manifest.work_unit_id,
    work_unit_version: manifest.work_unit_version,
    attempt: manifest.attempt,
    verifier: plan.verifier,
    independence: independenceFrom(manifest.worker.id),
    status: passed ? "passed" : "failed",
    started_at: started.toISOString(),
    finished_at: finished.toISOString(),
    checks: checksOf(judgement, ofManifest, ofReview),
    evidence: [ofManifest, ...ofReview],
    findings: findings.map(({ objections, ...finding }) => ({ ...finding, summary: summarize(objections) })),
    metrics: metricsOf(observations, passed),
    resources: { wall_seconds: float(wallSeconds), compute_units: float(0), human_minutes: float(0), tokens: 0 },
    provenance: provenanceOf(documents),
    decision_support: {
      recommendation: passed ? "accept_candidate" : "reject_candidate",
      confidence: float(1),
      rationale: passed
        ? "The bundle meets the plan. This is advice, and not permission to merge."
        : "See the findings.",
    },
    extensions: extensionsOf(documents),
  };
  return Buffer.from(`${dumps(result, { ascii: true, indented: true })}\n`);
}

function independenceFrom(worker: string): JsonObject {
  return {
    independent_from_worker: true,
    worker_id_observed: worker,
    shared_model_family: false,
    shared_runtime: false,
    correlation_notes: "Veto worked out every digest, path and line for itself, and ran nothing of the candidate's.",
  };
}

function checksOf(
  { observations, findings }: Judgement,
  ofManifest: EvidenceRow,
  ofReview: EvidenceRow[],
): JsonObject[] {
  return [
    {
      id: "result-manifest-schema",
      type: "schema",
      required: true,
      status: "passed",
      summary: "The result manifest is well formed, and belongs to this work unit.",
      evidence_ids: [ofManifest.id],
    },
    {
      id: "independent-review",
      type: "review",
      required: true,
      status: findings.length === 0 ? "passed" : "failed",
      summary: `Findings on the patch, its logs and its scope: ${findings.length}.`,
      evidence_ids: ofReview.map(({ id }) => id),
      diagnostics: dumps(observations, { ascii: true }),
    },
  ];
}

function metricsOf(observations: Observations, passed: boolean): JsonObject {
  const { artifact, scope, logs, semantic_substrings: added, semantic_removed_substrings: removed } = observations;
  const matched = (side?: SubstringObservation): number | undefined =>
    side && side.matches.length - side.missing_substrings.length;
  return {
    required_checks_passed: passed ? 2 : 1,
    required_checks_failed: passed ? 0 : 1,
    candidate_bytes: artifact.bytes,
    changed_path_count: scope.changed_paths.length,
    log_count: logs.logs.length,
    required_substring_count: added?.matches.length,
    matched_substring_count: matched(added),
    required_removed_substring_count: removed?.matches.length,
    matched_removed_substring_count: matched(removed),
  };
}

function provenanceOf({ unit, plan, manifest }: Documents): JsonObject {
  return {
    result_manifest_digest: manifest.digest,
    work_unit_digest: unit.digest,
    source_revision: manifest.provenance.source_revision,
    verifier_config_digest: plan.digest,
    environment: {
      platform: `${process.platform}-${process.arch}`,
      tool_versions: { veto: VERSION, node: process.versions.node },
    },
  };
}

function extensionsOf({ plan }: Documents): JsonObject {
  const backend = BACKENDS[plan.schema_version];
  return {
    "org.idkmesh.evaluator_plan.id": plan.id,
    "org.idkmesh.evaluator_plan.digest": plan.digest,
    "org.idkmesh.evaluator_plan.visibility": plan.visibility,
    "org.idkmesh.evaluator_plan.execution_mode": plan.execution_mode,
    "org.idkmesh.evaluator_plan.backend": backend.name,
    "org.idkmesh.evaluator_plan.runner_version": RUNNER_VERSION,
    "org.idkmesh.local_verifier.policy_id": plan.id,
    "org.idkmesh.local_verifier.backend": plan.backend.type,
    "org.idkmesh.local_verifier.semantic_match_mode": backend.mode,
  };
}
