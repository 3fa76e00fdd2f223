import { demandedNames, type Need } from "@veto/core";
import type { CheckDefinition, Contexts } from "./checks/check.ts";
import { CHECKS } from "./checks/list.ts";

/** Runs the demanded checks that have this need. The cheap ones all run, and those in the sandbox until one rejects. */
export async function runChecks<Needs extends Need>(need: Needs, context: Contexts[Needs]): Promise<void> {
  const { review, rules } = context;
  for (const check of CHECKS.filter(({ needs }) => needs === need) as CheckDefinition<Needs>[]) {
    for (const name of demandedNames(check, rules, review.assignment.task)) {
      if (need === "sandbox" && review.isOver) return;
      review.check = name;
      const seen = await check.run(context, name);
      review.evidence.checks.push({ name, ...seen });
      review.check = undefined;
    }
  }
}
