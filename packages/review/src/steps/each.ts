import { type CheckRule, type Objection, type Rules, type Step, stepsOf, TEST_STEP } from "@veto/core";
import { type CheckDefinition, type SandboxContext, type Seen, seen, skipped } from "../checks/check.ts";
import type { JudgedStep } from "./judge.ts";

type Applies = (step: Step, rules: Rules) => boolean;
type Parts = Required<Pick<CheckRule, "demandedBy" | "mayBeSkipped">> &
  Pick<CheckDefinition<"sandbox">, "needs" | "run">;

/** The parts of a check that builds on the steps which `applies` picks, and holds them against the base. */
export function onSteps(
  applies: Applies,
  judge: (context: SandboxContext, steps: JudgedStep[]) => Promise<Seen>,
): Parts {
  return {
    needs: "sandbox",
    demandedBy: (rules) => stepsOf(rules).some((step) => applies(step, rules)),
    mayBeSkipped: (rules, { merge_base }) =>
      !merge_base || stepsOf(rules).every((step) => !applies(step, rules) || step.when),
    async run(context) {
      if (!context.change.base) return skipped("a root commit has no base to compare with");
      const steps = [...context.judged.values()].filter(({ step }) => applies(step, context.rules));
      return steps.length > 0 ? judge(context, steps) : skipped("the tests gave no result");
    },
  };
}

/** The same for a check that takes those steps one by one. */
export function forEachStep(
  applies: Applies,
  judge: (context: SandboxContext, step: JudgedStep) => Promise<Seen>,
): Parts {
  return onSteps(applies, async (context, steps) => {
    const [messages, objections] = [new Set<string>(), [] as Objection[]];
    for (const judged of steps) {
      const result = await judge(context, judged);
      messages.add(result.message);
      objections.push(...result.objections.map((objection) => ({ step: judged.step.name, ...objection })));
    }
    return seen(objections, [...messages].join(". "));
  });
}

/** A step of tests, as opposed to a build or a linter. */
export const runsTests = ({ name, report }: Step): boolean => name === TEST_STEP || report !== undefined;
