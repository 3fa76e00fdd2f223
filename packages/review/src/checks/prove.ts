import { matcherOf } from "@veto/globs";
import type { Results, TestResult } from "@veto/reports";
import { hitLimit, isGreen, type Run } from "@veto/workspace";
import { getsThrough } from "../blame/verdict.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { aboutTests, logNameOf } from "../steps/names.ts";
import { forEachStep, objecting, passing, type SandboxContext, type Seen } from "./check.ts";

/** One of the change's tests must fail on the old code. */
export const prove = forEachStep(async (context, judged) => {
  const { change, runs, controls } = context;
  const { step } = judged;
  const edits = change.filesOf("head", change.paths.filter(matcherOf(step.files)));
  // With no test file changed, the change's tests on the old code are the base's own run.
  const old =
    (edits.size === 0 && (await controls.get(step))) ||
    (await runs.withRetries({ ...step, coverage: undefined }, { side: "base", label: "prove", edits }));
  return {
    ...(await weigh(context, judged, old, edits.size > 0)),
    attachments: { [logNameOf("prove", step)]: old.log },
  };
});

async function weigh(
  { controls }: SandboxContext,
  { step, head }: JudgedStep,
  old: Run,
  editsTests: boolean,
): Promise<Seen> {
  const [before, after] = [old.report?.value, head.report?.value];
  const proofs = before && after ? proofsAmong(before, after) : [];
  if (proofs.length > 0) return passing(aboutTests(proofs, "fails without the change", "fail without the change"));
  if (isGreen(old) || (before && !old.unexplained)) {
    const unedited = `the change edits no test in ${step.field}.files (${step.files.join(", ")}), and fixes none`;
    const message = editsTests
      ? "no test of the change fails without it: add one that fails on the base's code"
      : unedited;
    return objecting("tests_prove_nothing", message);
  }
  // A run that never started shows nothing, and nor does a hang or a crash that the base has by itself.
  const base = hitLimit(old) || old.report ? await controls.get(step, { fresh: hitLimit(old) }) : undefined;
  const isBaseBroken = base && (before ? base.unexplained : !getsThrough(base));
  if (old.blockedBy === "bootstrap" || old.serviceFailure || isBaseBroken)
    return objecting(
      "base_broken",
      "the change's tests cannot be tried on the old code, since the base's own tests do not run",
    );
  return passing("the tests fail without the change");
}

/** Those that fail on the old code and pass on the new. A file that only the new code lets load counts too. */
function proofsAmong(old: Results, head: Results): TestResult[] {
  return [...old]
    .filter(([identity, test]) => {
      const now = head.get(identity);
      return now ? test.failed > now.failed && now.passed > test.passed : test.failed > 0 && test.standIn !== undefined;
    })
    .map(([, test]) => test);
}
