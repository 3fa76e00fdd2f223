import { counted, type Objection, type Step, weightOf } from "@veto/core";
import { fullName, identityOf, NESTED, type TestResult } from "@veto/reports";
import { hitLimit, isGreen, type Run, type Runnable } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { unmetAmong } from "../compare/must-pass.ts";
import { asCallerError } from "../progress.ts";
import { shardedRun } from "../shards/sharded-run.ts";
import { assess, type JudgedStep } from "./assess.ts";
import { commandOf, doesBetter, isBroken } from "./blame.ts";
import { likelyToFail, rememberFailures } from "./likely-failures.ts";
import { aboutTests } from "./names.ts";
import { verdictOn } from "./repeats.ts";
import { type Failure, Reruns, tallyOf } from "./reruns.ts";
import { excusesOldFailures } from "./tolerance.ts";

export type { JudgedStep };

/** Getting past one flake can uncover a suite with the next. */
const MAX_ROUNDS = 4;
/** What `run.commands` calls a run of the files that are likeliest to fail. */
const EARLY = "early";

/** Runs a step on the change and holds it against the base. Blame needs a failure that repeats while a fresh base passes. */
export async function judgeStep(context: SandboxContext, step: Step & Runnable, label: string): Promise<JudgedStep> {
  const judged = (await rejectEarly(context, step)) ?? (await judgeSuite(context, step, label));
  await rememberFailures(context, judged);
  return judged;
}

/** The likeliest files can reject a change by themselves, under the same rule of blame. They can never pass it. */
async function rejectEarly(context: SandboxContext, whole: Step & Runnable): Promise<JudgedStep | undefined> {
  const step = await likelyToFail(context, whole);
  const head = step && (await runOnChange(context, step, EARLY));
  if (!step || !head || isGreen(head) || head.ending !== "exited") return undefined;
  const judged = await judgeRun(context, step, EARLY, head);
  const objections = judged.objections.filter(({ code }) => code === "tests_failed" || code === "step_failed");
  if (!objections.some((objection) => weightOf(objection, context.rules) === "rejection")) return undefined;
  const note = "Only the test files that were likeliest to fail have run";
  return { ...judged, objections, note: judged.note ? `${note}. ${judged.note}` : note };
}

async function judgeSuite(context: SandboxContext, step: Step & Runnable, label: string): Promise<JudgedStep> {
  const head = await runOnChange(context, step, label, await shardedRun(context, step, label));
  if (head.report) await context.workspace.keepAsControl(step, head);
  return judgeRun(context, step, label, head);
}

async function judgeRun(context: SandboxContext, step: Step & Runnable, label: string, head: Run): Promise<JudgedStep> {
  const { workspace, rules } = context;
  const control = (fresh: boolean): Promise<Run | undefined> => workspace.control(step, label, fresh);
  const needsNoControl = isGreen(head) && !head.report && !head.recovered;
  let judged = await assess(context, step, head, needsNoControl ? undefined : await control(hitLimit(head)));
  // A base from an earlier review may excuse a change, but never blames it.
  if (judged.base?.cached && judged.objections.some((objection) => weightOf(objection, rules) === "rejection")) {
    judged = await assess(context, step, head, await control(true));
  }

  const reruns = new Reruns(context, step, step.overlay ? label : "rerun");
  const tried: Failure[] = [];
  // The workspace has repeated a service's failure already, in turns with the base.
  for (let round = 0; round < MAX_ROUNDS && judged.base && !head.serviceFailure; round++) {
    const failures = await failuresIn(context, judged, tried);
    if (failures.length === 0) break;
    // Where a failure kept other tests from running, only a whole run can make up for it.
    const merged = await reruns.settle(failures, judged.head, judged.comparison?.removed.length === 0);
    tried.push(...failures);
    judged = await assess(context, step, withPasses(merged, tried), withFlakes(judged.base, tried));
  }
  if (judged.head.recovered) {
    judged.warnings.push({ code: "tests_flaky", message: `${commandOf(step)} failed, and did better on a retry` });
  }
  const { head: onHead, base: onBase } = reruns.count;
  if (onHead + onBase > 0)
    judged.note = `It ran ${counted(onHead, "more time", "more times")} on the change, and ${onBase} on the base`;
  if (judged.objections.some((objection) => weightOf(objection, rules) === "rejection")) return judged;
  return { ...judged, objections: [...judged.objections, ...doubtsAbout(tried, step)] };
}

/** `retries` are spared where every failure is one that the base excuses. */
function runOnChange({ workspace }: SandboxContext, step: Step & Runnable, label: string, first?: Run): Promise<Run> {
  const isExcused = async (run: Run): Promise<boolean> => {
    const results = run.report?.value;
    if (!results || run.unexplained || !excusesOldFailures(step)) return false;
    const base = (await workspace.control(step, label))?.report?.value;
    const allOld = [...results].every(([identity, { failed }]) => failed <= (base?.get(identity)?.failed ?? 0));
    return allOld && unmetAmong(step.must_pass, results).failing.length === 0;
  };
  return workspace.runWithRetries(step, { side: "head", label }, isExcused, first);
}

/** What the change would be blamed for, or has made flaky, and has not been run again yet. */
async function failuresIn(
  { review }: SandboxContext,
  { step, head, base, comparison }: JudgedStep,
  tried: Failure[],
): Promise<Failure[]> {
  const failed = 1 + (hitLimit(head) ? 0 : (step.retries ?? 0));
  const baseTally = (isFlaky = false) => tallyOf(!base?.cached, isFlaky);
  const failures: Failure[] = [];
  const isBlamed = base && isBroken(head) && doesBetter(base, head);
  if (isBlamed || head.recovered) {
    const tally = isBlamed ? tallyOf(0, failed) : tallyOf(1, 1);
    failures.push({ head: tally, base: baseTally(base?.recovered), isKnownFlake: false });
  }
  const flaky = comparison?.flaky.filter(({ side, failed }) => side === "head" && failed === 0) ?? [];
  const tests = [...(comparison?.newlyFailing ?? []), ...flaky];
  const { repo = "" } = review.evidence.subject;
  const known = tests.length > 0 ? await review.caller.knownFlakes?.(repo).catch(asCallerError) : [];
  for (const test of tests) {
    const onBase = comparison?.onBase(test);
    const isOld = onBase ? onBase.passed > 0 : test.standIn !== undefined;
    failures.push({
      test,
      onBase,
      head: test.failed > 0 ? tallyOf(0, failed) : tallyOf(1, 1),
      base: isOld ? baseTally(onBase?.flaky) : undefined,
      isKnownFlake: known?.some((name) => `${NESTED}${fullName(test)}`.endsWith(NESTED + name)) ?? false,
    });
  }
  const keyOf = ({ test }: Failure): string => (test ? identityOf(test) : "");
  const done = new Set(tried.map(keyOf));
  return failures.filter((failure) => !done.has(keyOf(failure)));
}

function withPasses(head: Run, failures: Failure[]): Run {
  const passed = failures.flatMap(({ test, onBase, head }) => {
    if (!test || head.passed === 0) return [];
    const failed = Math.min(test.failed, onBase?.failed ?? 0);
    return { ...test, failed, passed: test.standIn ? 0 : test.passed + test.failed - failed, flaky: true };
  });
  return withTests(head, passed);
}

function withFlakes(base: Run, failures: Failure[]): Run {
  const flaked = failures.filter((failure) => failure.base?.failed);
  const tests = flaked.flatMap(({ test, onBase }) =>
    test ? { ...(onBase ?? { ...test, passed: 0, failed: 0 }), flaky: true } : [],
  );
  return { ...withTests(base, tests), recovered: base.recovered || flaked.some(({ test }) => !test) };
}

function withTests(run: Run, tests: TestResult[]): Run {
  if (!run.report?.value || tests.length === 0) return run;
  return {
    ...run,
    report: { value: new Map([...run.report.value, ...tests.map((test) => [identityOf(test), test] as const)]) },
  };
}

/** What passed on a rerun is not the change's fault, and yet does not always let it through. */
function doubtsAbout(failures: Failure[], step: Step): Objection[] {
  const doubted = failures.filter((it) => verdictOn(it) === "unstable");
  if (doubted.length === 0) return [];
  const tests = doubted.flatMap(({ test }) => test ?? []);
  const [one, many] = [
    "sometimes passes and sometimes fails on the change",
    "sometimes pass and sometimes fail on the change",
  ];
  const what = tests.length > 0 ? aboutTests(tests, one, many) : `${commandOf(step)} ${one}`;
  const cause = { step: step.name, ...(tests[0]?.excerpt && { excerpt: tests[0].excerpt }) };
  const passes = Math.min(...doubted.map(({ base }) => base?.passed ?? Infinity));
  const onBase =
    passes === Infinity
      ? "The base has no such test"
      : `The base passed ${counted(passes, "time", "times")} and never failed`;
  return [{ code: "tests_unstable", message: `${what}. ${onBase}`, ...cause }];
}
