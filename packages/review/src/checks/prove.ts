import { matcherOf } from "@veto/globs";
import type { Results, TestResult } from "@veto/reports";
import { hitLimit, isGreen, type Run } from "@veto/workspace";
import { getsThrough } from "../steps/blame.ts";
import { forEachStep } from "../steps/each.ts";
import { aboutTests, checkNameOf, logNameOf } from "../steps/names.ts";
import { type CheckDefinition, objecting, passing } from "./check.ts";

/** One of the change's tests must fail on the old code. */
export const prove: CheckDefinition<"sandbox"> = {
  name: "prove",
  docs: { when: "`test.prove` is set", reasons: ["tests_prove_nothing", "base_broken"] },
  ...forEachStep(
    (step) => step.prove,
    async ({ review, change, workspace }, { step, head }) => {
      const edits = change.filesOf("head", change.paths.filter(matcherOf(step.files)));
      const control = (fresh: boolean): Promise<Run | undefined> => workspace.control(step, checkNameOf(step), fresh);
      // With no test file changed, the change's tests on the old code are the base's own run.
      const old =
        (edits.size === 0 && (await control(false))) ||
        (await workspace.runWithRetries({ ...step, coverage: undefined }, { side: "base", label: "prove", edits }));
      await review.attach(logNameOf("prove", step), old.log);

      const [before, after] = [old.report?.value, head.report?.value];
      const proofs = before && after ? proofsAmong(before, after) : [];
      if (proofs.length > 0) return passing(aboutTests(proofs, "fails without the change", "fail without the change"));
      if (isGreen(old) || (before && !old.unexplained)) {
        const unedited = `the change edits no test in ${step.field}.files (${step.files.join(", ")}), and fixes none`;
        return objecting(
          "tests_prove_nothing",
          edits.size > 0 ? "no test of the change fails without it: add one that fails on the base's code" : unedited,
        );
      }
      // A run that never started shows nothing, and nor does a hang or a crash that the base has by itself.
      const base = hitLimit(old) || old.report ? await control(hitLimit(old)) : undefined;
      if (
        old.blockedBy === "bootstrap" ||
        old.serviceFailure ||
        (base && (before ? base.unexplained : !getsThrough(base)))
      ) {
        return objecting(
          "base_broken",
          "the change's tests cannot be tried on the old code, since the base's own tests do not run",
        );
      }
      return passing("the tests fail without the change");
    },
  ),
};

/** Those that fail on the old code and pass on the new. A file that only the new code lets load counts too. */
function proofsAmong(old: Results, head: Results): TestResult[] {
  return [...old]
    .filter(([identity, test]) => {
      const now = head.get(identity);
      return now ? test.failed > now.failed && now.passed > test.passed : test.failed > 0 && test.standIn !== undefined;
    })
    .map(([, test]) => test);
}
