import type { KnownWarning, Objection, ReasonCode, WarningCode } from "@veto/core";
import { isBuildFailure, type Results, type TestName, type TestResult } from "@veto/reports";
import { excerptOf } from "../blame/excerpt.ts";
import type { SandboxContext } from "../checks/check.ts";
import type { Comparison } from "../compare/compare.ts";
import { unmetAmong } from "../compare/must-pass.ts";
import type { JudgedStep } from "./judged.ts";
import { aboutTests } from "./names.ts";
import { uncoveredAmong, whyNotTolerated } from "./tolerance.ts";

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
  uncovered: ["base_broken", "fails, and the base stops before it", "fail, and the base stops before them"],
  unproven: ["base_broken", "fails, and does not always pass on the base", "fail, and do not always pass on the base"],
  oldFailure: ["base_broken", "fails on the base too", "fail on the base too"],
} satisfies Record<string, Rule>;

const TOLERATED: Rule<WarningCode> = ["base_failures_tolerated", "fails on the base too", "fail on the base too"];

/** What the policy makes of a comparison. `blamed` are the new failures that a control run backs. */
export async function applyRules(
  context: SandboxContext,
  judged: JudgedStep & { comparison: Comparison },
  results: Results,
  baseResults: Results | undefined,
): Promise<{ objections: Objection[]; warnings: KnownWarning[]; blamed: TestResult[] }> {
  const { step, head, base, comparison } = judged;
  const { newlyFailing, failingOnBase, onBase } = comparison;
  const { failing, missing } = unmetAmong(step.must_pass, results);
  const uncovered = await uncoveredAmong(
    context,
    judged,
    newlyFailing.filter((test) => !onBase(test)),
  );
  const required = new Set(failing);
  const ruleFor = (test: TestResult): Rule => {
    if (required.has(test)) return RULES.required;
    if (!baseResults) return base ? RULES.uncompared : RULES.inRootCommit;
    return onBase(test)?.flaky ? RULES.unproven : uncovered.has(test) ? RULES.uncovered : RULES.newFailure;
  };
  const fresh = (rule: Rule): TestResult[] => newlyFailing.filter((test) => ruleFor(test) === rule);
  const old = failingOnBase.filter((test) => !required.has(test));
  const whyNot = old.length > 0 && step.tolerate_base_failures ? await whyNotTolerated(context, judged, old) : "";
  const isExcused = step.tolerate_base_failures && whyNot === undefined;

  const excerptAbout = ([test]: TestResult[]): string | undefined => {
    if (test?.standIn !== "setup" || isBuildFailure(test.excerpt ?? "")) return test?.excerpt;
    return excerptOf(head.log, base?.log);
  };
  const objections = (rule: Rule, tests: TestResult[], hint?: string): Objection[] =>
    said(rule, tests, hint).map((objection) => {
      const excerpt = excerptAbout(tests);
      return { ...objection, step: step.name, ...(excerpt && { excerpt }) };
    });
  const { inRootCommit, newFailure, uncompared, unproven } = RULES;
  return {
    objections: [
      ...objections(RULES.required, failing),
      ...[inRootCommit, newFailure, uncompared, RULES.uncovered, unproven].flatMap((rule) =>
        objections(rule, fresh(rule)),
      ),
      ...objections(RULES.oldFailure, isExcused ? [] : old, whyNot ? `. That is not tolerated, since ${whyNot}` : ""),
      ...said(
        RULES.requiredAbsent,
        missing.map((name) => ({ suite: "", name })),
      ).map((it) => ({ ...it, step: step.name })),
    ],
    warnings: said(TOLERATED, isExcused ? old : []),
    blamed: newlyFailing.filter((test) => (baseResults || !base) && !uncovered.has(test)),
  };
}

function said<Code>([code, one, many]: Rule<Code>, tests: TestName[], hint = ""): { code: Code; message: string }[] {
  return tests.length > 0 ? [{ code, message: aboutTests(tests, one, many) + hint }] : [];
}
