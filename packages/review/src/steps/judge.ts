import { type Objection, type Step, type Warning, weightOf } from "@veto/core";
import { hitLimit, isGreen, type Run, type Runnable } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { type Comparison, compare } from "../compare/compare.ts";
import { unmetAmong } from "../compare/must-pass.ts";
import { anyRan, blame, commandOf, isBroken, whatHappened } from "./blame.ts";
import { aboutTests } from "./names.ts";
import { applyRules, excusesOldFailures } from "./test-rules.ts";

/** A step's run on the change, held against the base's. */
export interface JudgedStep {
  step: Step & Runnable;
  head: Run;
  /** Absent for a root commit, and where an exit code of 0 says all. */
  base: Run | undefined;
  comparison?: Comparison;
  objections: Objection[];
  warnings: Warning[];
}

export async function judgeStep(context: SandboxContext, step: Step & Runnable, label: string): Promise<JudgedStep> {
  const { workspace } = context;
  const head = await workspace.runWithRetries(step, { side: "head", label }, async (run) => {
    const results = run.report?.value;
    if (!results || run.unexplained || !excusesOldFailures(step)) return false;
    const base = (await workspace.control(step, label))?.report?.value;
    const allOld = [...results].every(([identity, { failed }]) => failed <= (base?.get(identity)?.failed ?? 0));
    return allOld && unmetAmong(step.must_pass, results).failing.length === 0;
  });
  const base = isGreen(head) && !head.report ? undefined : await workspace.control(step, label, hitLimit(head));
  const judged = await assess(context, step, head, base);
  if (head.recovered)
    judged.warnings.push({ code: "tests_flaky", message: `${commandOf(step)} failed, and did better on a retry` });
  return judged;
}

async function assess(
  { policy, change }: SandboxContext,
  step: Step,
  head: Run,
  base: Run | undefined,
): Promise<JudgedStep> {
  const judged: JudgedStep = {
    step,
    head,
    base,
    objections: isBroken(head) ? [blame(step, head, base, policy)] : [],
    warnings: [],
  };
  const [results, baseResults] = [head.report?.value, base?.report?.value];
  if (!results) return judged;

  const comparison = await compare(baseResults ?? new Map(), results, change);
  // Beside a base that has no report, nothing shows that a failure is new.
  judged.comparison = base && !baseResults ? { ...comparison, newlyFailing: [] } : comparison;
  if (!anyRan(results)) return judged;

  const ruled = applyRules(step, comparison, results, base);
  const objections = [...ruled.objections, ...judged.objections];
  const isRejected = objections.some((objection) => weightOf(objection, policy) === "rejection");
  const { warnings } = ruled;
  if (base && !baseResults) {
    warnings.push({
      code: "base_not_compared",
      message: `a removed test would go unseen, since on the base ${commandOf(step)} ${whatHappened(step, base, policy)}`,
    });
  }
  if (comparison.flaky.length > 0)
    warnings.push({ code: "tests_flaky", message: aboutTests(comparison.flaky, "passed and failed on the same code") });
  // A broken base is the reason only if nothing else is wrong.
  return { ...judged, objections: objections.filter(({ code }) => !isRejected || code !== "base_broken"), warnings };
}
