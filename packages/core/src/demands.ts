import type { Kind } from "./outcome.ts";
import type { Rules } from "./policy/rules.ts";
import { type Step, stepsOf } from "./policy/steps.ts";
import type { ReasonCode } from "./reasons.ts";
import type { Subject } from "./report.ts";
import { repoOf, type Task } from "./task.ts";

/** What a check works on. Each includes those before it. */
export type Need = "task" | "diff" | "repository" | "sandbox";

/** What a check states about itself, for `decide` to know which checks a report has to hold. */
export interface CheckRule {
  name: string;
  needs: Need;
  /** Default: all but `finding`. */
  kinds?: readonly Kind[];
  /** Whether the policy demands it or, for a check that stands for several, under which names. Default: always. */
  demandedBy?(rules: Rules, task: Task): boolean | string[];
  /** Whether it can rightly find that there is nothing to check. Default: never. */
  mayBeSkipped?(rules: Rules, subject: Subject, name: string): boolean;
  /** For a check that builds on the runs of some steps: which. */
  appliesTo?(step: Step, rules: Rules): boolean;
  /** For docs/reference/reasons.md: when it runs, and what it can object with. */
  when: string;
  reasons: readonly ReasonCode[];
}

export function demandedNames(rule: CheckRule, rules: Rules, task: Task): string[] {
  if (!(rule.kinds?.includes(task.kind) ?? task.kind !== "finding")) return [];
  const demanded = rule.demandedBy?.(rules, task) ?? true;
  return demanded === true ? [rule.name] : demanded || [];
}

/** Why a task of this kind can never give a check what it needs. */
export function whyUnmet(need: Need, rules: Rules, task: Task): string | undefined {
  if (need === "task" || need === "diff") return undefined;
  if (repoOf(task) === undefined) return "with no repo, the change is only read";
  return need === "sandbox" && task.kind === "patch" && stepsOf(rules).length === 0
    ? "the policy has no tests"
    : undefined;
}
