import type { Objection, ReasonCode, Step, Warning } from "@veto/core";
import { countOf, type Results, type TestName } from "@veto/reports";
import type { Run } from "@veto/workspace";
import type { Comparison } from "../compare/compare.ts";
import { unmetAmong } from "../compare/must-pass.ts";
import { aboutTests } from "./names.ts";

/** A code, and what to say of one test and of many. */
type Rule<Code = ReasonCode> = [code: Code, one: string, many: string];

const RULES = {
  required: ["tests_failed", "of test.must_pass fails", "of test.must_pass fail"],
  requiredAbsent: [
    "tests_missing",
    "of test.must_pass is absent or skipped",
    "of test.must_pass are absent or skipped",
  ],
  inRootCommit: ["tests_failed", "fails", "fail"],
  newFailure: ["tests_failed", "fails now and not on the base", "fail now and not on the base"],
  uncompared: ["base_broken", "fails, and the base has no report", "fail, and the base has no report"],
  oldFailure: ["base_broken", "fails on the base too", "fail on the base too"],
  removed: [
    "tests_removed",
    "runs on the base and is absent or skipped now",
    "run on the base and are absent or skipped now",
  ],
} satisfies Record<string, Rule>;

const TOLERATED: Rule<string> = ["base_failures_tolerated", "fails on the base too", "fail on the base too"];
const REMOVAL_HINT = " (the base's policy does not set test.allow_removed)";

export function excusesOldFailures(test: Step): boolean {
  return test.tolerate_base_failures || test.must_pass.length > 0;
}

/** What the policy makes of a comparison. */
export function applyRules(
  policy: Step,
  { newlyFailing, failingOnBase, removed }: Comparison,
  results: Results,
  base: Run | undefined,
): { objections: Objection[]; warnings: Warning[] } {
  const { failing, missing } = unmetAmong(policy.must_pass, results);
  const required = new Set(failing);
  const fresh = newlyFailing.filter((test) => !required.has(test));
  const old = failingOnBase.filter((test) => !required.has(test));
  const absent = missing.map((name) => ({ suite: "", name }));
  const isExcused = excusesOldFailures(policy) && countOf(results, "passed") > 0;
  const freshRule = base?.report?.value ? RULES.newFailure : base ? RULES.uncompared : RULES.inRootCommit;
  return {
    objections: [
      ...said(RULES.required, failing),
      ...said(freshRule, fresh),
      ...said(RULES.oldFailure, isExcused ? [] : old),
      ...said(RULES.requiredAbsent, absent),
      ...said(RULES.removed, policy.allow_removed ? [] : removed, REMOVAL_HINT),
    ].map((objection) => ({ ...objection, step: policy.name })),
    warnings: said(TOLERATED, isExcused ? old : []),
  };
}

function said<Code>([code, one, many]: Rule<Code>, tests: TestName[], hint = ""): { code: Code; message: string }[] {
  return tests.length > 0 ? [{ code, message: aboutTests(tests, one, many) + hint }] : [];
}
