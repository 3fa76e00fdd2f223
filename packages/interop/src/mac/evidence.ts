import { sha256 } from "@veto/core";
import type { JsonObject } from "../python/json.ts";
import { type Draft, EVIDENCE_SCHEMA } from "./draft.ts";
import type { ExecutorClaim } from "./executor.ts";
import type { IndependentCheck } from "./independent.ts";
import type { MacTask } from "./task.ts";
import { isTruthy, statusOf, textOf } from "./values.ts";

const REMARKS = ["summary", "feedback", "findings"];
const COPIED = [...REMARKS, "llm", "llm_model", "opencode_model", "gateway_model"];

/** The review's evidence, not yet signed. mac's hub knows two verdicts, so whatever is not an approval is a rejection. */
export function toEvidence(
  { ids }: MacTask,
  { repo, head }: ExecutorClaim,
  draft: Draft,
  check: IndependentCheck,
): JsonObject {
  const { problem, bootstrap, tests, integration, codegraph } = check;
  const isValid = draft.error === undefined;
  const checksPass = problem === undefined && (tests !== undefined || isValid);
  const verdict = isValid && draft.verdict === "approved" && checksPass ? "approved" : "rejected";
  return {
    ...Object.fromEntries(COPIED.map((name) => [name, draft.fields[name]])),
    ...ids,
    schema: EVIDENCE_SCHEMA,
    status: "complete",
    evidence_type: "review_verdict",
    result: "review_completed",
    returncode: 0,
    verdict,
    semantic_verdict: draft.verdict,
    feedback: verdict === "rejected" ? feedbackOn(draft, problem) : draft.fields.feedback,
    worktree_digest: sha256(
      `${head}|${typeof repo.remote_ref === "string" ? repo.remote_ref : textOf(repo.remote_ref)}|${verdict}`,
    ),
    checks: [
      row("semantic_review", isValid),
      ...(integration ? [row("cooperative_integration", integration.status === "pass")] : []),
      row("review_verdict_finalizer", checksPass),
    ],
    tests: tests ? [tests] : null,
    repo: isTruthy(repo) ? repo : undefined,
    bootstrap,
    integration,
    codegraph,
  };
}

function row(name: string, passed: boolean): JsonObject {
  return { name, returncode: passed ? 0 : 1, status: statusOf(passed) };
}

function feedbackOn({ fields, verdict, error }: Draft, problem: string | undefined): unknown {
  if (!REMARKS.some((name) => isTruthy(fields[name]))) {
    if (error) return "review agent did not produce a valid semantic verdict";
    if (verdict === "rejected") return "semantic reviewer rejected the executor result";
  }
  if (verdict !== "approved" || !problem) return fields.feedback;
  return [textOf(fields.feedback), problem].filter(Boolean).join("; ");
}
