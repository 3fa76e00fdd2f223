import type { Candidate } from "./candidate.ts";
import type { Documents } from "./documents.ts";
import { observeExpectations } from "./expectations.ts";
import { observeLogs } from "./logs.ts";
import type { Patch } from "./patch.ts";
import type { Artifact } from "./result-manifest.ts";
import { observeScope } from "./scope.ts";

/** All that the verifier saw. This is the result's `diagnostics`, and its parts are what the evidence rows digest. */
export type Observations = Awaited<ReturnType<typeof observe>>;

export async function observe(documents: Documents, artifact: Artifact, patch: Patch, candidate: Candidate) {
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
