import { CHECKS, type CheckRule, demandedNames, type Need } from "@veto/core";
import { type Check, type Contexts, type Seen, skipped } from "./checks/check.ts";
import { IMPLEMENTATIONS } from "./checks/list.ts";
import type { Progress } from "./progress.ts";

/** Runs the demanded checks that have this need. The cheap ones all run, and those in the sandbox until one rejects. */
export async function runChecks<Needs extends Need>(
  review: Progress,
  need: Needs,
  context: Contexts[Needs],
): Promise<void> {
  for (const rule of CHECKS.filter(({ needs }) => needs === need)) {
    const check = IMPLEMENTATIONS[rule.name] as Check<Contexts[Needs]>;
    for (const name of demandedNames(rule, context.rules, review.assignment.task)) {
      if (need === "sandbox" && review.isOver) return;
      review.check = name;
      const seen = await runCheck(rule, check, context, name);
      if (seen.secrets && "runs" in context) context.runs.giveSecrets(seen.secrets);
      await review.record(name, seen);
      review.check = undefined;
    }
  }
}

async function runCheck<Context extends Contexts[Need]>(
  { appliesTo }: CheckRule,
  check: Check<Context>,
  context: Context,
  name: string,
): Promise<Seen> {
  const judged = context.earlier.flatMap((seen) => seen.judged ?? []);
  if (!appliesTo) return check(context, judged, name);
  if (!context.review.subject.merge_base) return skipped("a root commit has no base to compare with");
  const steps = judged.filter(({ step }) => appliesTo(step, context.rules));
  return steps.length > 0 ? check(context, steps, name) : skipped("the tests gave no result");
}
