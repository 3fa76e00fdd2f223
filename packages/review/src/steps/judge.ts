import { counted, type Objection, weightOf } from "@veto/core";
import { isGreen, type Run } from "@veto/workspace";
import { verdictOn } from "../blame/repeats.ts";
import { type Failure, Reruns } from "../blame/reruns.ts";
import type { StepToRun } from "../blame/runs.ts";
import { commandOf, unconfirmed } from "../blame/verdict.ts";
import type { SandboxContext } from "../checks/check.ts";
import { unmetAmong } from "../compare/must-pass.ts";
import { shardedRun } from "../shards/sharded-run.ts";
import { assess } from "./assess.ts";
import { doubtsAbout, failuresIn, firstFailureIn, markFlakes, withFlakes, withPasses } from "./failures.ts";
import type { JudgedStep } from "./judged.ts";
import { likelyToFail, rememberFailures } from "./likely-failures.ts";

/** Getting past one flake can uncover a suite with the next. */
const MAX_ROUNDS = 4;
/** What `run.commands` calls a run of the files that are likeliest to fail. */
const EARLY = "early";

/** Runs a step on the change and holds it against the base. Blame needs a failure that repeats while a fresh base passes. */
export async function judgeStep(context: SandboxContext, step: StepToRun, label: string): Promise<JudgedStep> {
  const judged = (await rejectEarly(context, step)) ?? (await judgeSuite(context, step, label));
  await rememberFailures(context, judged);
  return judged;
}

/** The likeliest files can reject a change by themselves, under the same rule of blame. They can never pass it. */
async function rejectEarly(context: SandboxContext, whole: StepToRun): Promise<JudgedStep | undefined> {
  const step = await likelyToFail(context, whole);
  const head = step && (await runOnChange(context, step, EARLY));
  if (!step || !head || isGreen(head) || head.ending !== "exited") return undefined;
  const judged = await judgeRun(context, step, EARLY, head);
  const objections = judged.objections.filter(({ code }) => code === "tests_failed" || code === "step_failed");
  if (objections.length === 0) return undefined;
  const note = "Only the test files that were likeliest to fail have run";
  return { ...judged, objections, note: judged.note ? `${note}. ${judged.note}` : note };
}

async function judgeSuite(context: SandboxContext, step: StepToRun, label: string): Promise<JudgedStep> {
  const sharded = await shardedRun(context, step, label);
  const head = await runOnChange(context, step, label, sharded.run);
  const judged = await judgeRun(context, step, label, head);
  return sharded.warning ? { ...judged, warnings: [...judged.warnings, sharded.warning] } : judged;
}

async function judgeRun(context: SandboxContext, step: StepToRun, label: string, head: Run): Promise<JudgedStep> {
  const { controls, rules, review } = context;
  if (!isGreen(head) && !step.overlay) review.caller.onUnconfirmed?.(firstFailureIn(step, head, rules));
  const rejects = (objection: Objection): boolean => weightOf(objection, rules) === "rejection";
  // A base from an earlier review serves to see what a green change has removed. It never blames or excuses a failure.
  const isClean = isGreen(head) && !head.recovered;
  let judged = await assess(
    context,
    step,
    head,
    isClean && !head.report ? undefined : await controls.get(step, { label }),
  );
  if (judged.base?.cached && judged.objections.length > 0) {
    judged = await assess(context, step, head, await controls.get(step, { label, fresh: true }));
  }

  const reruns = new Reruns(context, step, step.overlay ? label : "rerun");
  const tried: Failure[] = [];
  // A service's failure has been repeated already, in turns with the base.
  for (let round = 0; round < MAX_ROUNDS && judged.base && !head.serviceFailure; round++) {
    const failures = await failuresIn(context, judged, tried);
    if (failures.length === 0) break;
    // Where a failure kept other tests from running, only a whole run can make up for it.
    const maySelect = judged.comparison?.removed.length === 0;
    const merged = await reruns.settle(failures, { head: judged.head, base: judged.base }, maySelect);
    tried.push(...failures);
    judged = await assess(context, step, withPasses(merged, tried), withFlakes(judged.base, tried));
  }
  await markFlakes(context, step, tried);
  if (judged.head.recovered) {
    judged.warnings.push({ code: "tests_flaky", message: `${commandOf(step)} failed, and did better on a retry` });
  }
  const { head: onHead, base: onBase } = reruns.count;
  if (onHead + onBase > 0)
    judged.note = `It ran ${counted(onHead, "more time", "more times")} on the change, and ${onBase} on the base`;

  if (!isGreen(head) && !step.overlay) review.caller.onUnconfirmed?.(undefined);
  const verdicts = new Set(tried.map(verdictOn));
  const isUnconfirmed = verdicts.has("unconfirmed") && !verdicts.has("failed");
  const objections = judged.objections.map((it) => (isUnconfirmed && rejects(it) ? unconfirmed(it) : it));
  return {
    ...judged,
    objections: objections.some(rejects) ? objections : [...objections, ...doubtsAbout(tried, step)],
  };
}

/** `retries` are spared where every failure is one that the base excuses. */
function runOnChange({ runs, controls }: SandboxContext, step: StepToRun, label: string, first?: Run): Promise<Run> {
  const isSettled = async (run: Run): Promise<boolean> => {
    const results = run.report?.value;
    if (!results || run.unexplained || !step.tolerate_base_failures) return false;
    const base = (await controls.get(step, { label }))?.report?.value;
    const allOld = [...results].every(([identity, { failed }]) => failed <= (base?.get(identity)?.failed ?? 0));
    return allOld && unmetAmong(step.must_pass, results).failing.length === 0;
  };
  return runs.withRetries(step, { side: "head", label }, { isSettled, first });
}
