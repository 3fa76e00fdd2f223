import type { Candidate } from "./candidate.ts";
import type { Documents } from "./documents.ts";
import { type Expectations, observeExpectations } from "./expectations.ts";
import { type LogsObservation, observeLogs } from "./logs.ts";
import type { Patch } from "./patch.ts";
import type { Artifact } from "./result-manifest.ts";
import { observeScope, type ScopeObservation } from "./scope.ts";

/** All that the verifier saw. This is the result's `diagnostics`, and its parts are what the evidence rows digest. */
export interface Observations extends Expectations {
  artifact: {
    artifact_locator: string;
    declared_digest: string;
    observed_digest: string;
    bytes: number;
    within_limit: boolean;
    decode_error: string | null;
  };
  logs: LogsObservation;
  scope: ScopeObservation;
  worker_status: string;
}

export async function observe(
  documents: Documents,
  artifact: Artifact,
  patch: Patch,
  candidate: Candidate,
): Promise<Observations> {
  const { unit, plan, manifest } = documents;
  return {
    artifact: {
      artifact_locator: artifact.locator,
      declared_digest: artifact.digest,
      observed_digest: patch.digest,
      bytes: patch.size,
      within_limit: patch.size <= plan.backend.max_candidate_bytes,
      decode_error: patch.refusal?.message ?? null,
    },
    logs: await observeLogs(documents, candidate),
    scope: observeScope(patch.diff?.files ?? [], unit),
    ...observeExpectations(patch, plan),
    worker_status: manifest.status,
  };
}
