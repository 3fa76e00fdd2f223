import { assertBound, candidateArtifactOf } from "./binding.ts";
import { type Candidate, fileAt } from "./candidate.ts";
import { parseDocuments, type RawDocuments } from "./documents.ts";
import { findingsOf } from "./findings.ts";
import { demand, PLAN_AT_FAULT, WORKER_AT_FAULT } from "./hard-error.ts";
import { observe } from "./observations.ts";
import { readPatch } from "./patch.ts";
import { writeResult } from "./result.ts";

/** The one verifier behind the command and the fleet. A hard error is thrown as a Fault. */
export async function verify(raw: RawDocuments, candidate: Candidate) {
  const started = new Date();
  demand(!candidate.holdsPlan, PLAN_AT_FAULT, "the evaluator plan lies inside the candidate root");
  const documents = parseDocuments(raw);
  assertBound(documents);
  const artifact = candidateArtifactOf(documents);
  const file = await fileAt(artifact.locator, candidate);
  demand(file, WORKER_AT_FAULT, `the patch ${JSON.stringify(artifact.locator)} is missing or not a regular file`);
  const patch = await readPatch(file);
  const observations = await observe(documents, artifact, patch, candidate);
  const findings = findingsOf(observations, patch);
  return { patch, findings, result: writeResult({ documents, artifact, observations, findings, started }) };
}
