import type { ReasonCode } from "@veto/core";
import type { Documents } from "./documents.ts";
import { demand, PLAN_AT_FAULT, WORKER_AT_FAULT } from "./hard-error.ts";
import type { Artifact } from "./result-manifest.ts";

const VALIDATORS = ["independent-review", "result-manifest-schema"];
const MAX_ID_LENGTH = 128;

export function resultIdOf({ manifest }: Documents): string {
  return `${manifest.id}/patch-verification`;
}

/** The three documents must speak of one work unit, one revision and one set of validators. */
export function assertBound(documents: Documents): void {
  const { unit, plan, manifest } = documents;
  const { work_unit_id, work_unit_version, work_unit_digest, source_revision } = plan.binding;
  const required = unit.validators.filter((validator) => validator.required).map(({ id }) => id);
  assertEqual(PLAN_AT_FAULT, [
    ["the plan's work_unit_id", work_unit_id, unit.id],
    ["the plan's work_unit_version", work_unit_version, unit.version],
    ["the plan's work_unit_digest", work_unit_digest, unit.digest],
    ["the plan's source_revision", source_revision, unit.provenance.source_revision || source_revision],
    ["the set of the plan's required_validator_ids", plan.required_validator_ids.toSorted(), VALIDATORS],
    ["the set of the work unit's required validators", [...new Set(required)].sort(), VALIDATORS],
  ]);
  assertEqual(WORKER_AT_FAULT, [
    ["the result manifest's work_unit_id", manifest.work_unit_id, unit.id],
    ["the result manifest's work_unit_version", manifest.work_unit_version, unit.version],
    ["the result manifest's work_unit_digest", manifest.provenance.work_unit_digest, unit.digest],
    ["the result manifest's source_revision", manifest.provenance.source_revision, plan.binding.source_revision],
  ]);
  const unasked = VALIDATORS.find((id) => !manifest.verification_request.expected_validator_ids.includes(id));
  demand(!unasked, WORKER_AT_FAULT, `the result manifest's expected_validator_ids lacks ${unasked}`);
  demand(manifest.worker.id !== plan.verifier.id, WORKER_AT_FAULT, "the worker has the verifier's id");
  demand(
    resultIdOf(documents).length <= MAX_ID_LENGTH,
    WORKER_AT_FAULT,
    `the result manifest's id is too long: with /patch-verification it must fit in ${MAX_ID_LENGTH} characters`,
  );
}

function assertEqual(code: ReasonCode, rows: [what: string, found: unknown, expected: unknown][]): void {
  for (const [what, ...values] of rows) {
    const [found = "", expected = ""] = values.map((value) => JSON.stringify(value));
    demand(found === expected, code, `${what} is ${found.slice(0, 200)}, but must be ${expected.slice(0, 200)}`);
  }
}

export function candidateArtifactOf({ plan, manifest }: Documents): Artifact {
  const matches = manifest.produced_artifacts.filter(({ id }) => id === plan.candidate_artifact_id);
  const [artifact] = matches;
  demand(
    artifact && matches.length === 1,
    WORKER_AT_FAULT,
    `the plan's candidate_artifact_id must match one produced artifact, but matches ${matches.length}`,
  );
  return artifact;
}
