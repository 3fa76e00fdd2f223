import { faultInAccount } from "./account.ts";
import { type CheckRule, demandedNames, whyUnmet } from "./demands.ts";
import type { CheckResult, Reason } from "./manifest.ts";
import { weightOf } from "./objections.ts";
import { judgeOpinion } from "./opinion.ts";
import type { Outcome } from "./outcome.ts";
import { raisedTo } from "./policy/minimum.ts";
import { mergesFirst, type Rules, rulesOf } from "./policy/rules.ts";
import { DEFAULT_POLICY } from "./policy/schema.ts";
import { REASONS } from "./reasons.ts";
import type { ScoreOrigin, Verdict } from "./reply.ts";
import type { Check, Objection, Report, Warning } from "./report.ts";
import type { Signoff, SignoffState } from "./signoff.ts";

export interface Decision {
  outcome: Outcome;
  reasons: Reason[];
  warnings: Warning[];
  review: Verdict | null;
  scoreOrigin: ScoreOrigin;
  checks: CheckResult[];
  signoff?: SignoffState;
}

/**
 * The one place where an outcome is chosen. It reads the reviewer's reply and the task's sections of the policy from
 * the task itself, so no worker can overrule them. `rules` is the list of checks.
 */
export function decide(report: Report, rules: readonly CheckRule[], signoffs: readonly Signoff[] = []): Decision {
  const { task, cancelled } = report;
  const policy =
    report.policy &&
    rulesOf(raisedTo(task.policy ? { ...report.policy, ...task.policy } : report.policy, report.minimum_policy));
  const opinion = judgeOpinion(task, policy);
  const { unreached, lacking } = audit(report, rules, policy);
  const checks = [...(task.kind === "finding" ? [] : [opinion.check]), ...report.checks, ...unreached];
  const objections = checks.flatMap((check) => check.objections);
  const isRejected = objections.some((objection) => weightOf(objection, policy) === "rejection");

  // A rejected change asks nobody anything, and has no answer to record.
  const signoff: SignoffState = { needed: [], given: [] };
  const reasonsFor = (objection: Objection): Reason[] => {
    const { item, ...plain } = objection;
    const weight = weightOf(objection, policy);
    if (weight !== "question" || !item) return weight === "warning" ? [] : [toReason(plain)];
    const answer = signoffs.find((given) => given.item === item.item);
    if (!isRejected && answer) signoff.given.push({ ...item, by: answer.by, why: answer.why, at: answer.at });
    else if (!isRejected) signoff.needed.push(item);
    return answer ? [] : [toReason({ ...plain, code: "signoff_required" })];
  };
  const weighed = checks.map((check) => ({ check, reasons: check.objections.flatMap(reasonsFor) }));
  const reasons = weighed
    .flatMap((entry) => entry.reasons)
    .filter(({ code }) => !isRejected || code !== "signoff_required");
  if (reasons.length === 0 && cancelled === undefined && lacking)
    reasons.push(toReason({ code: "internal_error", message: lacking }));
  return {
    outcome: outcomeOf(report, reasons, opinion.reply?.verdict.pass === true),
    reasons,
    warnings: [
      ...(cancelled === undefined ? [] : [{ code: "cancelled", message: cancelled }]),
      ...opinion.warnings,
      ...objections
        .filter((objection) => weightOf(objection, policy) === "warning")
        .map(({ code, message }) => ({ code, message })),
      ...report.warnings,
    ],
    review: opinion.reply?.verdict ?? null,
    scoreOrigin: opinion.reply?.scoreOrigin ?? "absent",
    checks: weighed.map(({ check, reasons }) => ({
      name: check.name,
      status: statusOf(check, reasons),
      message: check.message,
    })),
    ...(signoff.needed.length + signoff.given.length > 0 && { signoff }),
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

/** The demanded checks that the report does not hold, and what it lacks to show that all the work was done. */
function audit(
  report: Report,
  rules: readonly CheckRule[],
  policy: Rules | null,
): { unreached: Check[]; lacking: string | undefined } {
  const { task, checks, subject } = report;
  const applied = policy ?? rulesOf(DEFAULT_POLICY);
  const unreached: Check[] = [];
  let lacking = policy ? undefined : "the report names no policy";
  for (const rule of rules) {
    for (const name of demandedNames(rule, applied, task)) {
      const [check, unmet] = [checks.find((check) => check.name === name), whyUnmet(rule.needs, applied, task)];
      if (!check)
        unreached.push({ name, message: unmet ?? "the review ended before it", objections: [], skipped: true });
      const hasRun = check && (!check.skipped || rule.mayBeSkipped?.(applied, subject, name));
      if (!hasRun && !unmet) lacking ??= `the ${name} check did not run`;
      if (name === "account" && !unmet) lacking ??= faultInAccount(report);
    }
  }
  if (subject.base && !subject.merged && mergesFirst(applied, report)) lacking ??= "the merge was not tested";
  if (task.kind === "finding") {
    const { runs = 0, failures, reproduced } = report.reproduction ?? {};
    if (runs === 0 || (failures && !reproduced)) lacking ??= "the report does not say what the reproducer did";
  }
  return { unreached, lacking };
}

function statusOf({ skipped }: Check, reasons: Reason[]): CheckResult["status"] {
  if (reasons.length === 0) return skipped ? "skipped" : "pass";
  return reasons.some(rejects) ? "fail" : "error";
}

function toReason({ code, ...rest }: Omit<Objection, "item">): Reason {
  return { code, owner: REASONS[code].owner, ...rest };
}

function rejects({ owner }: Reason): boolean {
  return owner === "change" || owner === "reviewer";
}
