import { counted, type Objection, type Rules, type Step } from "@veto/core";
import { fullName, identityOf, NESTED, type TestResult } from "@veto/reports";
import { hitLimit, type Run, type Runnable } from "@veto/workspace";
import { failsToCompile } from "../blame/compile-error.ts";
import { tallyOf, verdictOn } from "../blame/repeats.ts";
import type { Failure } from "../blame/reruns.ts";
import { commandOf, doesBetter, isBroken, timedOut, whatHappened } from "../blame/verdict.ts";
import { asCallerError } from "../caller-error.ts";
import type { SandboxContext } from "../checks/check.ts";
import { flakeMark } from "../reuse/passes.ts";
import type { JudgedStep } from "./judged.ts";
import { aboutTests } from "./names.ts";

/** How runners say that they stopped one test. */
const TEST_TIMEOUT = /\btimed? ?out (?:in|after|of)\b|\bExceeded timeout of\b|\bTimeout (?:>|\(>)/i;

/** What the change would be blamed for, or has made flaky, and has not been run again yet. */
export async function failuresIn(
  { review, change, runs }: SandboxContext,
  { step, head, base, comparison }: JudgedStep,
  tried: Failure[],
): Promise<Failure[]> {
  const failed = 1 + (hitLimit(head) ? 0 : step.retries);
  const baseTally = (isFlaky = false) => tallyOf(!base?.cached, isFlaky);
  const flaky = comparison?.flaky.filter(({ side, failed }) => side === "head" && failed === 0) ?? [];
  const tests = [...(comparison?.newlyFailing ?? []), ...flaky];
  const isBlamed = base && isBroken(head) && doesBetter(base, head);
  const failsToLoad = isBlamed || tests.some(({ standIn }) => standIn === "setup");
  const isCompileError = failsToLoad && (await failsToCompile(change, head, base));

  const failures: Failure[] = [];
  if (isBlamed || head.recovered) {
    const tally = isBlamed ? tallyOf(0, failed) : tallyOf(1, 1);
    failures.push({ head: tally, base: baseTally(base?.recovered), isCompileError, isTimeout: timedOut(head) });
  }
  const { repo = "" } = review.subject;
  const known = tests.length > 0 ? await review.caller.knownFlakes?.(repo).catch(asCallerError) : [];
  for (const test of tests) {
    const onBase = comparison?.onBase(test);
    const isOld = onBase ? onBase.passed > 0 : test.standIn !== undefined;
    failures.push({
      test,
      onBase,
      head: test.failed > 0 ? tallyOf(0, failed) : tallyOf(1, 1),
      base: isOld ? baseTally(onBase?.flaky) : undefined,
      recordedPasses: test.file && onBase?.passed ? await runs.reuse.recordedPasses(step, test.file) : 0,
      isCompileError: isCompileError && test.standIn === "setup",
      isTimeout: TEST_TIMEOUT.test(test.message ?? ""),
      isKnownFlake: known?.some((name) => `${NESTED}${fullName(test)}`.endsWith(NESTED + name)) ?? false,
    });
  }
  const keyOf = ({ test }: Failure): string => (test ? identityOf(test) : "");
  const done = new Set(tried.map(keyOf));
  return failures.filter((failure) => !done.has(keyOf(failure)));
}

/** A test file with a failure that the change is not blamed for is no longer known to be steady. */
export async function markFlakes({ review }: SandboxContext, step: Step, failures: Failure[]): Promise<void> {
  const files = failures.filter((it) => verdictOn(it) !== "failed").flatMap(({ test }) => test?.file ?? []);
  for (const file of new Set(files)) await flakeMark(review, step.name, file).set(true);
}

/** What to show of a red run while its reruns go on. It holds no output, which could quote a credential. */
export function firstFailureIn(step: Runnable, run: Run, rules: Rules): string {
  const failing = [...(run.report?.value?.values() ?? [])].filter(({ failed }) => failed > 0);
  return failing.length > 0
    ? aboutTests(failing, "fails", "fail")
    : `${commandOf(step)} ${whatHappened(step, run, rules)}`;
}

export function withPasses(head: Run, failures: Failure[]): Run {
  const passed = failures.flatMap(({ test, onBase, head }) => {
    if (!test || head.passed === 0) return [];
    const failed = Math.min(test.failed, onBase?.failed ?? 0);
    return { ...test, failed, passed: test.standIn ? 0 : test.passed + test.failed - failed, flaky: true };
  });
  return withTests(head, passed);
}

export function withFlakes(base: Run, failures: Failure[]): Run {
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
export function doubtsAbout(failures: Failure[], step: Step): Objection[] {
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
