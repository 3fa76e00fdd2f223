import type { CheckResult, Reason } from "./manifest.ts";
import { judgeOpinion } from "./opinion.ts";
import type { Outcome } from "./outcome.ts";
import type { Policy } from "./policy.ts";
import { REASONS } from "./reasons.ts";
import type { ScoreOrigin, Verdict } from "./reply.ts";
import type { Check, Objection, Report, Warning } from "./report.ts";
import type { Task } from "./task.ts";

export interface Decision {
  outcome: Outcome;
  reasons: Reason[];
  warnings: Warning[];
  review: Verdict | null;
  scoreOrigin: ScoreOrigin;
  checks: CheckResult[];
}

/** The one place where an outcome is chosen. It reads the reviewer's reply itself, so no worker can overrule it. */
export function decide(report: Report): Decision {
  const { task, policy } = report;
  const opinion = judgeOpinion(task, policy);
  const checks = task.kind === "finding" ? report.checks : [opinion.check, ...report.checks];
  const reasons = checks.flatMap((check) => standingObjections(check, policy)).map(toReason);
  if (reasons.length === 0 && report.cancelled === undefined) reasons.push(...missingEvidence(report).map(toReason));
  return {
    outcome: outcomeOf(report, reasons, opinion.reply?.verdict.pass === true),
    reasons,
    warnings: [
      ...(report.cancelled === undefined ? [] : [{ code: "cancelled", message: report.cancelled }]),
      ...opinion.warnings,
      ...checks.flatMap(({ objections }) => objections.filter((objection) => isWarning(objection, policy))),
      ...report.warnings,
    ],
    review: opinion.reply?.verdict ?? null,
    scoreOrigin: opinion.reply?.scoreOrigin ?? "absent",
    checks: checks.map((check) => ({ name: check.name, status: statusOf(check, policy), message: check.message })),
  };
}

function outcomeOf({ task, cancelled, reproduction }: Report, reasons: Reason[], approves: boolean): Outcome {
  if (cancelled !== undefined) return "cancelled";
  if (task.kind === "finding") {
    if (reasons.length > 0) return "inconclusive";
    return reproduction?.reproduced ? "reproduced" : "not_reproduced";
  }
  if (reasons.some(rejects)) return "rejected";
  if (reasons.length > 0) return "inconclusive";
  return approves ? "approved" : "passed";
}

/** A report with no objection still has to show that the work was done. */
function missingEvidence({ task, policy, checks, reproduction }: Report): Objection[] {
  const missing = (message: string): Objection[] => [{ code: "internal_error", message }];
  if (policy === null) return missing("the report names no policy");
  const name = decisiveCheck(task, policy);
  if (!checks.some((check) => check.name === name && !check.skipped)) return missing(`the ${name} check did not run`);
  if (task.kind !== "finding") return [];
  const explained =
    reproduction && reproduction.runs > 0 && (reproduction.failures === 0 || reproduction.reproduced > 0);
  return explained ? [] : missing("the report does not say what the reproducer did");
}

function decisiveCheck(task: Task, policy: Policy): string {
  if (task.kind === "finding") return "reproduce";
  if (task.kind === "bundle") return "bundle";
  return task.kind === "commit" || (task.repo !== undefined && policy.test) ? "tests" : "patch";
}

/** The objections of a check that the policy does not turn into warnings. */
export function standingObjections({ objections }: Check, policy: Policy | null): Objection[] {
  return objections.filter((objection) => !isWarning(objection, policy));
}

function isWarning({ code }: Objection, policy: Policy | null): boolean {
  return policy?.warn.some((warned) => warned === code) ?? false;
}

function statusOf(check: Check, policy: Policy | null): CheckResult["status"] {
  const reasons = standingObjections(check, policy).map(toReason);
  if (reasons.length === 0) return check.skipped ? "skipped" : "pass";
  return reasons.some(rejects) ? "fail" : "error";
}

function toReason({ code, message }: Objection): Reason {
  return { code, owner: REASONS[code].owner, message };
}

function rejects({ owner }: Reason): boolean {
  return owner === "change" || owner === "reviewer";
}
