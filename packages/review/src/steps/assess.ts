import { weightOf } from "@veto/core";
import type { Results } from "@veto/reports";
import type { Run } from "@veto/workspace";
import type { StepToRun } from "../blame/runs.ts";
import { anyRan, blame, commandOf, isBroken, whatHappened } from "../blame/verdict.ts";
import type { SandboxContext } from "../checks/check.ts";
import { compare } from "../compare/compare.ts";
import type { JudgedStep } from "./judged.ts";
import { aboutTests } from "./names.ts";
import { applyRules } from "./test-rules.ts";

/** A base that fails with an empty report shows no more than one with none. */
export function controlResultsOf(base: Run | undefined): Results | undefined {
  const results = base?.report?.value;
  return anyRan(results) || base?.exitCode === 0 ? results : undefined;
}

/** What these two runs show, with no further run. */
export async function assess(
  context: SandboxContext,
  step: StepToRun,
  head: Run,
  base: Run | undefined,
): Promise<JudgedStep> {
  const { rules, change, testSide } = context;
  const broken = isBroken(head) ? [blame(step, head, base, rules)] : [];
  const judged: JudgedStep = { step, head, base, objections: broken, warnings: [] };
  const [results, baseResults] = [head.report?.value, controlResultsOf(base)];
  if (!results) return judged;

  const edits = { changes: change.changes, diff: () => testSide.diff() };
  const comparison = await compare(baseResults ?? new Map(), results, edits);
  if (!anyRan(results)) return { ...judged, comparison };

  const { objections, warnings, blamed } = await applyRules(context, { ...judged, comparison }, results, baseResults);
  if (base && !baseResults) {
    const message = `a removed test would go unseen, since on the base ${commandOf(step)} ${whatHappened(step, base, rules)}`;
    warnings.push({ code: "base_not_compared", message });
  }
  for (const [side, where] of [
    ["base", "on the base"],
    ["head", "on the change"],
  ]) {
    const flaky = comparison.flaky.filter((test) => test.side === side);
    if (flaky.length > 0)
      warnings.push({ code: "tests_flaky", message: aboutTests(flaky, `passed and failed ${where}`) });
  }
  // A broken base is the reason only if nothing else is wrong.
  const all = [...objections, ...broken];
  const isRejected = all.some((objection) => weightOf(objection, rules) === "rejection");
  return {
    ...judged,
    comparison: { ...comparison, newlyFailing: blamed },
    objections: all.filter(({ code }) => !isRejected || code !== "base_broken"),
    warnings,
  };
}
