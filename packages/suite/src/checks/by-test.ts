import type { Objection, Policy, TestPolicy, TestSummary, Warning } from "@veto/core";
import { type Comparison, compare } from "../compare/compare.ts";
import { unmetAmong } from "../compare/must-pass.ts";
import { summarize } from "../compare/summary.ts";
import type { Trial } from "../contract.ts";
import { countOf, type Results, type TestResult } from "../reports/results.ts";
import type { SuiteRun } from "../runs/suite-run.ts";
import { counted, listed } from "../wording.ts";
import { blameExit, whyNoReport } from "./by-exit.ts";
import { aboutTests, type Findings, findings, vetoes } from "./findings.ts";

const anyRan = (results: Results): boolean => countOf(results, "passed") + countOf(results, "failed") > 0;

/** Judges a run that came to its own end by its report, beside the base's. */
export async function judgeByTest(
  trial: Trial,
  head: SuiteRun,
  base: SuiteRun | undefined,
): Promise<Findings & { tests?: TestSummary }> {
  const [results, baseResults] = [head.report?.value, base?.report?.value];
  if (!results) return findings("tests", [blameSilence(trial, head, base)], "");

  const comparison = await compare(baseResults ?? new Map(), results, trial);
  const warnings: Warning[] = [];
  const objections = anyRan(results)
    ? [...failures(trial, comparison, results, base, warnings), ...absences(trial.policy.test, comparison, results)]
    : [blameSilence(trial, head, base)];
  if (head.unexplained && anyRan(results)) objections.push(blameExit(head, base, trial.policy));
  if (base && !baseResults) {
    warnings.push({
      code: "base_not_compared",
      message: `a removed test would go unseen, since on the base ${whyNoReport(base, trial.policy)}`,
    });
  }
  const flaky = flakyOn(results, baseResults);
  if (flaky.length > 0) {
    warnings.push({
      code: "tests_flaky",
      message: aboutTests(flaky, "both passed and failed on the same code", "both passed and failed on the same code"),
    });
  }

  // Beside a base that has no report, nothing shows that a failure is new.
  const { tests, blob } = summarize(
    results,
    base && !baseResults ? { ...comparison, newlyFailing: [] } : comparison,
    flaky,
  );
  await trial.attach("test_results", blob);
  const tally =
    counted(tests.passed, "test passes", "tests pass") + (tests.skipped > 0 ? `, ${tests.skipped} skipped` : "");
  return { ...findings("tests", withoutNeedlessExcuse(objections, trial.policy), tally, warnings), tests };
}

/** Whose fault it is that the change has no whole report, or one without tests. */
function blameSilence({ policy }: Trial, head: SuiteRun, base: SuiteRun | undefined): Objection {
  const say = (run: SuiteRun): string => (run.report?.value ? "no test ran" : whyNoReport(run, policy));
  const baseResults = base?.report?.value;
  if (base && !(baseResults && anyRan(baseResults))) {
    return {
      code: "base_broken",
      message:
        say(head) === say(base)
          ? `on the change and the base alike, ${say(head)}`
          : `${say(head)}, but on the base ${say(base)}`,
    };
  }
  if (head.report?.value)
    return { code: "tests_missing", message: base ? "no test ran, though some do on the base" : "no test ran" };
  return { code: "report_invalid", message: base ? `${say(head)}; the base's is whole` : say(head) };
}

function failures(
  trial: Trial,
  comparison: Comparison,
  results: Results,
  base: SuiteRun | undefined,
  warnings: Warning[],
): Objection[] {
  const { test } = trial.policy;
  const { newlyFailing, failingOnBase } = comparison;
  const required = new Set(unmetAmong(test.must_pass, results).failing);
  const objections: Objection[] = [];
  const object = (code: Objection["code"], tests: TestResult[], one: string, many: string): void => {
    if (tests.length > 0) objections.push({ code, message: aboutTests(tests, one, many) });
  };
  const others = (tests: TestResult[]): TestResult[] => tests.filter((result) => !required.has(result));

  object("tests_failed", [...required], "of test.must_pass fails", "of test.must_pass fail");
  if (!base) object("tests_failed", others(newlyFailing), "fails", "fail");
  else if (base.report?.value)
    object("tests_failed", others(newlyFailing), "fails now and not on the base", "fail now and not on the base");
  else
    object(
      "base_broken",
      others(newlyFailing),
      "fails, and the base has no report to compare",
      "fail, and the base has no report to compare",
    );

  const old = others(failingOnBase);
  const both = ["fails on the base too", "fail on the base too"] as const;
  if (!excusesOldFailures(test) || countOf(results, "passed") === 0) object("base_broken", old, ...both);
  else if (old.length > 0) warnings.push({ code: "base_failures_tolerated", message: aboutTests(old, ...both) });
  return objections;
}

export function excusesOldFailures(test: TestPolicy): boolean {
  return test.tolerate_base_failures || test.must_pass.length > 0;
}

function absences(test: TestPolicy, { removed }: Comparison, results: Results): Objection[] {
  const objections: Objection[] = [];
  const { missing } = unmetAmong(test.must_pass, results);
  if (missing.length > 0) {
    const count = counted(missing.length, "test of test.must_pass is", "tests of test.must_pass are");
    objections.push({ code: "tests_missing", message: `${count} absent or skipped: ${listed(missing)}` });
  }
  if (removed.length > 0 && !test.allow_removed) {
    const gone = aboutTests(
      removed,
      "runs on the base and is absent or skipped now",
      "run on the base and are absent or skipped now",
    );
    objections.push({
      code: "tests_removed",
      message: `${gone} (\`test.allow_removed: true\` permits a removal or a rename)`,
    });
  }
  return objections;
}

/** A broken base is the reason only if nothing else is wrong. */
function withoutNeedlessExcuse(objections: Objection[], policy: Policy): Objection[] {
  return vetoes(objections, policy) ? objections.filter(({ code }) => code !== "base_broken") : objections;
}

function flakyOn(head: Results, base: Results | undefined): TestResult[] {
  const flaky = new Map<string, TestResult>();
  for (const results of [base ?? [], head]) {
    for (const [identity, test] of results) if (test.flaky) flaky.set(identity, test);
  }
  return [...flaky.values()];
}
