import { counted, stepNamed, stepsOf, TEST_STEP } from "@veto/core";
import { matcherOf } from "@veto/globs";
import type { StepToRun } from "../blame/runs.ts";
import { commandOf } from "../blame/verdict.ts";
import { summarize } from "../compare/summary.ts";
import { cannotStart, isBeingReplaced, misfit } from "../handover.ts";
import { judgeStep } from "../steps/judge.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { type SandboxContext, type Seen, seen, skipped } from "./check.ts";

/** One check for each of the policy's steps, under the step's name. That of `test` is called `tests`. */
export async function steps(context: SandboxContext, earlier: JudgedStep[], name: string): Promise<Seen> {
  const { rules, change, handover, runs } = context;
  const step = stepNamed(rules, name);
  if (!step) return skipped("the policy has no tests");
  const concerns = ({ when }: typeof step): boolean => !when || change.paths.some(matcherOf(when));
  // A step that another one needs has to run, so its failure has to be judged too.
  const isNeeded = stepsOf(rules).some((other) => other.after.includes(step) && concerns(other));
  if (!concerns(step) && !isNeeded) return skipped(`no changed path matches ${step.field}.when`);
  const failed = step.after.find((need) => !earlier.some((judged) => judged.step.name === need.name));
  if (failed) return skipped(`it needs ${failed.name}, which did not pass`);

  const toRun: StepToRun = { ...step, coverage: step.name === TEST_STEP ? rules.coverage : undefined };
  if (handover?.state === "signed") toRun.onBase = withCommandOnly(stepNamed(handover.baseRules, name));
  if (isBeingReplaced(context, step.name)) {
    const trial = await runs.run(toRun, { side: "head", label: name });
    if (cannotStart(context, step, trial))
      return { ...misfit(context, commandOf(step)), attachments: { [`${step.name}_log`]: trial.log } };
  }
  return describe(await judgeStep(context, toRun, name));
}

/** Fields that the base's step lacks must not show through from the change's. */
function withCommandOnly(step: StepToRun | undefined): StepToRun | undefined {
  return step && { dir: undefined, select: undefined, report: undefined, ...step };
}

function describe(judged: JudgedStep): Seen {
  const { step, head, base, comparison, objections, warnings, note } = judged;
  const { tests, blob } =
    (comparison && head.report?.value && summarize(head.report.value, comparison, head.reused)) ?? {};
  const tally = tests ? counted(tests.passed, "test passes", "tests pass") : `${commandOf(step)} passes`;
  const { message } = seen(objections, tests?.skipped ? `${tally}, ${tests.skipped} skipped` : tally);
  return {
    message: note ? `${message}. ${note}` : message,
    objections,
    warnings,
    attachments: {
      [`${step.name}_log`]: head.log,
      [`base_${step.name}_log`]: base?.log,
      [`${step.name}_results`]: blob,
    },
    ...(tests && { evidence: step.name === TEST_STEP ? { tests } : { step_tests: { [step.name]: tests } } }),
    ...(!head.unexplained && head.report?.problem === undefined && { judged }),
  };
}
