import { canonicalDigest } from "./documents.ts";
import type { Observations } from "./observations.ts";

export type EvidenceRow = ReturnType<typeof observed>;

export function manifestEvidence(digest: string): EvidenceRow {
  const id = "result-manifest-canonical";
  const description = "The worker's result manifest, as canonical JSON.";
  return { id, type: "attestation", locator: `inline://${id}`, digest, media_type: "application/json", description };
}

export function reviewEvidence(observations: Observations, mediaType = "text/x-diff"): EvidenceRow[] {
  const { artifact, logs, scope, semantic, worker_status, semantic_substrings, semantic_removed_substrings } =
    observations;
  const substringRows = Object.entries({ added: semantic_substrings, removed: semantic_removed_substrings })
    .filter(([, observation]) => observation)
    .map(([side, observation]) => {
      const row = observed(
        `${side}-substring-semantic`,
        "test_output",
        observation,
        `Which ${side} lines hold the required texts.`,
      );
      return { ...row, locator: `inline://${row.id}` };
    });
  return [
    {
      id: "candidate-patch-hash",
      type: "artifact_hash",
      locator: artifact.artifact_locator,
      digest: artifact.observed_digest,
      media_type: mediaType,
      description: "The patch, as the verifier read it.",
    },
    observed("log-integrity", "trace", logs, "Each declared log as it was found, and the required types."),
    observed("patch-scope", "static_analysis", scope, "The changed paths, against the work unit's lists."),
    observed("patch-semantic", "test_output", semantic, "The added lines, against the required ones."),
    observed("worker-status", "trace", { worker_status }, "The status that the worker gave itself."),
    ...substringRows,
  ];
}

function observed(name: string, type: string, observation: unknown, description: string) {
  return {
    id: `${name}-observation`,
    type,
    locator: `inline://${name}`,
    digest: canonicalDigest(observation),
    media_type: "application/json",
    description,
  };
}
