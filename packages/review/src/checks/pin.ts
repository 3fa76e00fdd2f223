import { holdsContract, type Objection, type Policy, type Step } from "@veto/core";
import { matcherOf } from "@veto/globs";
import type { Results, TestResult } from "@veto/reports";
import { hitLimit, isGreen, type Run } from "@veto/workspace";
import { commandOf, getsThrough, whatHappened } from "../steps/blame.ts";
import { forEachStep } from "../steps/each.ts";
import { aboutTests, checkNameOf, logNameOf } from "../steps/names.ts";
import { type CheckDefinition, passing, seen } from "./check.ts";

/** The base's tests, as the base has them, must still pass on the new code. */
export const pin: CheckDefinition<"sandbox"> = {
  name: "pin",
  docs: { when: "`test.pin` is set, and `contract` does not run", reasons: ["tests_weakened", "base_broken"] },
  ...forEachStep(
    (step, policy) => step.pin && !holdsContract(policy),
    async ({ review, policy, change, workspace }, { step }) => {
      const edits = change.filesOf("base", change.paths.filter(matcherOf(step.files)));
      if (edits.size === 0) return passing(`the change edits nothing in ${step.field}.files`);
      const judge = async (run: Run): Promise<Objection[]> => {
        const base =
          isGreen(run) && !run.report ? undefined : await workspace.control(step, checkNameOf(step), hitLimit(run));
        return base ? objectionsTo(step, run, base, policy) : [];
      };
      const request = { side: "head", label: "pin", edits } as const;
      const pinned = await workspace.runWithRetries(
        { ...step, coverage: undefined },
        request,
        async (run) => (await judge(run)).length === 0,
      );
      await review.attach(logNameOf("pin", step), pinned.log);
      return seen(await judge(pinned), "the base's tests pass on the new code");
    },
  ),
};

function objectionsTo(step: Step, pinned: Run, base: Run, policy: Policy): Objection[] {
  const [before, after] = [base.report?.value, pinned.report?.value];
  const weakened = (what: string): Objection[] => [
    { code: "tests_weakened", message: `with the base's test files on the new code, ${what}` },
  ];
  const broken = before && after ? brokenAmong(before, after) : [];
  if (broken.length > 0) return weakened(aboutTests(broken, "no longer passes", "no longer pass"));
  if (isGreen(pinned) || (before && after && !pinned.unexplained)) return [];
  if (hitLimit(pinned) || !after ? getsThrough(base) : isGreen(base))
    return weakened(`${commandOf(step)} ${whatHappened(step, pinned, policy)}`);
  return [
    { code: "base_broken", message: "the base's tests fail on the new code, but do not pass on the base either" },
  ];
}

/** Those that passed and do not now, and those that have come to fail, such as a file that no longer loads. */
function brokenAmong(before: Results, after: Results): TestResult[] {
  const lost = [...before].filter(([identity, { passed }]) => passed > (after.get(identity)?.passed ?? 0));
  const failing = [...after].filter(([identity, { failed }]) => failed > (before.get(identity)?.failed ?? 0));
  return [...new Map([...lost, ...failing]).values()];
}
