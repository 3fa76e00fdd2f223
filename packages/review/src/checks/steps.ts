import { counted, stepsOf, TEST_STEP } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { summarize } from "../compare/summary.ts";
import { commandOf } from "../steps/blame.ts";
import { judgeStep } from "../steps/judge.ts";
import { checkNameOf, stepNamed } from "../steps/names.ts";
import { type CheckDefinition, type Seen, seen, skipped } from "./check.ts";

/** One check for each of the policy's steps, under the step's name. That of `test` is called `tests`. */
export const steps: CheckDefinition<"sandbox"> = {
  name: "tests",
  needs: "sandbox",
  demandedBy: (rules, { kind }) => [
    ...stepsOf(rules).map(checkNameOf),
    ...(kind === "commit" && !rules.test ? ["tests"] : []),
  ],
  mayBeSkipped: (rules, _, name) => stepNamed(rules, name)?.when !== undefined,
  docs: {
    when: "`test` is set. Each of `steps` is a check like it, under its own name",
    reasons: [
      "tests_failed",
      "step_failed",
      "tests_timed_out",
      "limit_exceeded",
      "tests_missing",
      "tests_removed",
      "report_invalid",
      "tests_unstable",
      "base_broken",
    ],
  },
  async run(context, name) {
    const { review, rules, change, judged } = context;
    const step = stepNamed(rules, name);
    if (!step) return skipped("the policy has no tests");
    const concerns = ({ when }: typeof step): boolean => !when || change.paths.some(matcherOf(when));
    // A step that another one needs has to run, so its failure has to be judged too.
    const isNeeded = stepsOf(rules).some((other) => other.after.includes(step) && concerns(other));
    if (!concerns(step) && !isNeeded) return skipped(`no changed path matches ${step.field}.when`);
    const failed = step.after.find((need) => !judged.has(need.name));
    if (failed) return skipped(`it needs ${failed.name}, which did not pass`);

    const runnable = step.name === TEST_STEP ? { ...step, coverage: rules.coverage } : step;
    const judgement = await judgeStep(context, runnable, name);
    const { head, base, comparison, objections, warnings, note } = judgement;
    await review.attach(`${step.name}_log`, head.log);
    if (base) await review.attach(`base_${step.name}_log`, base.log);
    review.evidence.warnings.push(...warnings);
    if (!head.unexplained && head.report?.problem === undefined) judged.set(step.name, judgement);
    const said = (otherwise: string): Seen => {
      const { message } = seen(objections, otherwise);
      return { objections, message: note ? `${message}. ${note}` : message };
    };
    if (!comparison || !head.report?.value) return said(`${commandOf(step)} passes`);

    const { tests, blob } = summarize(head.report.value, comparison);
    await review.attach(`${step.name}_results`, blob);
    if (step.name === TEST_STEP) review.evidence.tests = tests;
    else review.evidence.step_tests = { ...review.evidence.step_tests, [step.name]: tests };
    const tally = counted(tests.passed, "test passes", "tests pass");
    return said(tests.skipped > 0 ? `${tally}, ${tests.skipped} skipped` : tally);
  },
};
