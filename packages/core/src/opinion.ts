import { DEFAULT_POLICY, type Policy, type ReviewPolicy } from "./policy/schema.ts";
import type { ReasonCode } from "./reasons.ts";
import { parseReply, type ReadReply } from "./reply.ts";
import type { Check, Warning } from "./report.ts";
import type { Task } from "./task.ts";

/** The reviewer's reply, held against the policy. */
export interface Opinion {
  reply: ReadReply | null;
  check: Check;
  warnings: Warning[];
}

/** While the base's policy is unknown, only what would reject under every policy may reject. */
const MOST_PERMISSIVE: ReviewPolicy = { ...DEFAULT_POLICY.review, coerce: "lenient" };

const SCORE_NOTES = {
  clamped: { code: "score_clamped", message: "the reviewer's score was outside 0..1, and was clamped" },
  defaulted: { code: "score_defaulted", message: "the reviewer's score was not a finite number, and was set to 0.5" },
};

export function judgeOpinion(task: Task, policy: Policy | null): Opinion {
  const rules = policy?.review ?? task.policy?.review ?? MOST_PERMISSIVE;
  if (task.review === undefined) {
    const check =
      rules.required && task.kind !== "finding"
        ? objecting("review_missing", "the policy requires a reviewer's reply, and the task has none")
        : { name: "review", message: "no reviewer's reply was given", objections: [], skipped: true };
    return { reply: null, check, warnings: [] };
  }
  const reply = parseReply(task.review, rules);
  if ("error" in reply) return { reply: null, check: objecting(reply.error.code, reply.error.message), warnings: [] };
  const { scoreOrigin } = reply;
  const warnings = scoreOrigin === "clamped" || scoreOrigin === "defaulted" ? [SCORE_NOTES[scoreOrigin]] : [];
  return { reply, check: checkOf(reply, rules.min_score), warnings };
}

function checkOf({ verdict, scoreOrigin }: ReadReply, minScore: number): Check {
  if (!verdict.pass) {
    const why = verdict.reasons.join("; ").slice(0, 1000);
    return objecting("review_rejected", `the reviewer rejects the change${why && `: ${why}`}`);
  }
  if (minScore > 0 && scoreOrigin !== "given") {
    return objecting("score_low", `the score is ${scoreOrigin}, so it cannot satisfy review.min_score ${minScore}`);
  }
  if (verdict.score < minScore) {
    return objecting("score_low", `the score ${verdict.score} is below review.min_score ${minScore}`);
  }
  return { name: "review", message: "the reviewer approves", objections: [] };
}

function objecting(code: ReasonCode, message: string): Check {
  return { name: "review", message, objections: [{ code, message }] };
}
