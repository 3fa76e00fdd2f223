import { type CheckRule, type Step, stepsOf } from "@veto/core";
import type { CheckDefinition } from "../checks/check.ts";
import { type SandboxContext, type Seen, seen, skipped } from "../checks/check.ts";
import type { JudgedStep } from "./judge.ts";

/** The parts of a check that builds on the steps which `applies` picks, and holds each against the base. */
export function forEachStep(
  applies: (step: Step) => boolean,
  judge: (context: SandboxContext, judged: JudgedStep) => Promise<Seen>,
): Required<Pick<CheckRule, "demandedBy" | "mayBeSkipped">> & Pick<CheckDefinition<"sandbox">, "needs" | "run"> {
  return {
    needs: "sandbox",
    demandedBy: (policy) => stepsOf(policy).some(applies),
    mayBeSkipped: (policy, { merge_base }) =>
      !merge_base || stepsOf(policy).every((step) => !applies(step) || step.when),
    async run(context) {
      if (!context.change.base) return skipped("a root commit has no base to compare with");
      const results: Seen[] = [];
      for (const judged of context.judged.values()) {
        if (!applies(judged.step)) continue;
        const { message, objections } = await judge(context, judged);
        results.push({
          message,
          objections: objections.map((objection) => ({ step: judged.step.name, ...objection })),
        });
      }
      if (results.length === 0) return skipped("the tests gave no result");
      return seen(
        results.flatMap(({ objections }) => objections),
        [...new Set(results.map(({ message }) => message))].join(". "),
      );
    },
  };
}
