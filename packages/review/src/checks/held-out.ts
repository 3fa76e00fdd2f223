import { counted, Fault, type Objection, type Step, weightOf } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { identityOf, type TestResult } from "@veto/reports";
import type { Overlay } from "@veto/workspace";
import { asCallerError } from "../progress.ts";
import type { JudgedStep } from "../steps/assess.ts";
import { forEachStep } from "../steps/each.ts";
import { judgeStep } from "../steps/judge.ts";
import { logNameOf } from "../steps/names.ts";
import { type CheckDefinition, type SandboxContext, seen } from "./check.ts";

/** Runs tests that the change's author cannot see. Nothing of them reaches the manifest but a count. */
export const heldOut: CheckDefinition<"sandbox"> = {
  name: "held_out",
  docs: {
    when: "`test.held_out` is set",
    reasons: ["held_out_failed", "base_broken", "tests_unstable", "policy_invalid"],
  },
  ...forEachStep(
    (step) => step.held_out !== undefined,
    async (context, visible) => {
      const { review } = context;
      const step = { ...visible.step, overlay: await fetchTests(context, visible.step), coverage: undefined };
      const hidden = await judgeStep(
        context,
        { ...step, must_pass: [], allow_removed: true, tolerate_base_failures: false },
        "held_out",
      );
      const digest = await review.caller.putHidden?.(hidden.head.log).catch(asCallerError);
      if (digest) review.evidence.artifacts[logNameOf("held_out", step)] = digest;
      return seen(objectionsTo(hidden, visible, context), "the held-out tests pass");
    },
  ),
};

async function fetchTests({ review, overlayFrom }: SandboxContext, { held_out, field }: Step): Promise<Overlay> {
  const own = review.evidence.subject.repo ?? "";
  const { repo = own, ref = "HEAD", files = [] } = held_out ?? {};
  const refusal = repo === own ? undefined : await review.caller.whyNotToFetch?.(repo).catch(asCallerError);
  if (refusal) throw new Fault("policy_invalid", `${field}.held_out.repo: ${refusal}`);
  const overlay = await overlayFrom(repo, ref, matcherOf(files));
  if (overlay.edits.size === 0) throw new Fault("policy_invalid", `${field}.held_out.files matches no file at its ref`);
  return overlay;
}

function objectionsTo(
  { comparison, objections }: JudgedStep,
  visible: JudgedStep,
  { rules }: SandboxContext,
): Objection[] {
  // What the visible run has shown, and the policy has excused, is not told again.
  const shown = new Set(
    [visible.comparison?.failingOnBase, visible.comparison?.removed].flatMap((tests) => tests?.map(identityOf) ?? []),
  );
  const count = (tests: TestResult[] = []): number => tests.filter((test) => !shown.has(identityOf(test))).length;
  const tests = (number: number, one: string, many: string): string =>
    counted(number, `held-out test ${one}`, `held-out tests ${many}`);
  const [failed, absent, old] = [
    count(comparison?.newlyFailing),
    count(comparison?.removed),
    count(comparison?.failingOnBase),
  ];
  if (objections.some((objection) => weightOf(objection, rules) === "rejection")) {
    const what = failed > 0 ? tests(failed, "fails", "fail") : "the run with the held-out tests fails";
    return [{ code: "held_out_failed", message: `${what}, and not on the base` }];
  }
  if (absent > 0)
    return [{ code: "held_out_failed", message: `${tests(absent, "runs", "run")} on the base and not on the change` }];
  if (objections.some(({ code }) => code === "tests_unstable")) {
    return [{ code: "tests_unstable", message: "a held-out test sometimes passes and sometimes fails on the change" }];
  }
  const isExcused = comparison && old + failed === 0 && comparison.failingOnBase.length > 0 && objections.length === 1;
  if (objections.length === 0 || isExcused) return [];
  const what = old > 0 ? tests(old, "fails", "fail") : "the run with the held-out tests fails";
  return [{ code: "base_broken", message: `${what}, and the run fails on the base too` }];
}
