import type { Objection, ReasonCode } from "@veto/core";
import { logFaultsOf } from "./logs.ts";
import type { Observations } from "./observations.ts";
import type { Patch } from "./patch.ts";

const SHOWN = 5;

export interface Finding {
  severity: "high" | "medium";
  category: "policy" | "provenance" | "correctness" | "scope";
  path?: string;
  /** The same in Veto's terms. Their messages make up the finding's summary. */
  objections: Objection[];
}

/** In IDKMesh's order. No finding hides a later one. */
export function findingsOf(observations: Observations, { refusal }: Patch): Finding[] {
  const { artifact, logs, scope, semantic, semantic_removed_substrings, worker_status } = observations;
  const { artifact_locator: path, bytes, declared_digest, observed_digest } = artifact;
  const high = (category: Finding["category"], objections: Objection[]): Finding => ({
    severity: "high",
    category,
    objections,
  });
  const ofPatch = (category: Finding["category"], objections: Objection[]): Finding => ({
    ...high(category, objections),
    path,
  });
  const candidates: Finding[] = [
    ofPatch(
      "policy",
      unless(artifact.within_limit, "patch_too_large", `the patch's ${bytes} bytes are over max_candidate_bytes`),
    ),
    ofPatch(
      "provenance",
      unless(observed_digest === declared_digest, "digest_mismatch", "the patch differs from its declared digest"),
    ),
    ofPatch("correctness", refusal ? [refusal] : []),
    high("provenance", logFaultsOf(logs)),
    ...scope.violations.map((message) => high("scope", [{ code: "path_forbidden", message }])),
    ofPatch("correctness", unmet("add", semantic.missing_added_text)),
    {
      severity: "medium",
      category: "policy",
      objections: unless(
        worker_status === "succeeded",
        "candidate_failed",
        `the worker's own status is ${worker_status}`,
      ),
    },
    ofPatch("correctness", unmet("remove", semantic_removed_substrings?.missing_substrings ?? [])),
  ];
  return candidates.filter(({ objections }) => objections.length > 0);
}

function unless(holds: boolean, code: ReasonCode, message: string): Objection[] {
  return holds ? [] : [{ code, message }];
}

/** The texts are not repeated: a plan may be hidden from the worker, who gets to read this. */
function unmet(verb: string, missing: string[]): Objection[] {
  const message = `the patch does not ${verb} ${missing.length} of the texts that the plan requires it to`;
  return unless(missing.length === 0, "patch_expectation_unmet", message);
}

export function summarize(objections: Objection[]): string {
  const more = objections.length > SHOWN ? [`and ${objections.length - SHOWN} more`] : [];
  return [...objections.slice(0, SHOWN).map(({ message }) => message), ...more].join("; ");
}
