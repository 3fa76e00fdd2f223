import type { Objection, TestSummary, Warning } from "@veto/core";
import { counted } from "@veto/core";
import { countOf, type Results, type TestResult } from "@veto/reports";
import { compare } from "../compare/compare.ts";
import { summarize } from "../compare/summary.ts";
import type { Trial } from "../contract.ts";
import type { SuiteRun } from "../runs/suite-run.ts";
import { blameExit, whyNoReport } from "./by-exit.ts";
import { aboutTests, type Findings, findings, vetoes } from "./findings.ts";
import { applyRules } from "./test-rules.ts";

type Policy = Trial["policy"];

const anyRan = (results: Results): boolean => countOf(results, "passed") + countOf(results, "failed") > 0;

/** Judges a run that came to its own end by its report, beside the base's. */
export async function judgeByTest(
  trial: Trial,
  head: SuiteRun,
  base: SuiteRun | undefined,
): Promise<Findings & { tests?: TestSummary }> {
  const { policy } = trial;
  const [results, baseResults] = [head.report?.value, base?.report?.value];
  if (!results) return findings("tests", [blameSilence(head, base, policy)], "");

  const comparison = await compare(baseResults ?? new Map(), results, trial);
  const flaky = flakyOn(results, baseResults);
  // Beside a base that has no report, nothing shows that a failure is new.
  const shown = base && !baseResults ? { ...comparison, newlyFailing: [] } : comparison;
  const { tests, blob } = summarize(results, shown, flaky);
  await trial.attach("test_results", blob);
  if (!anyRan(results)) return { ...findings("tests", [blameSilence(head, base, policy)], ""), tests };

  const { objections, warnings } = applyRules(policy.test, comparison, results, base);
  if (head.unexplained) objections.push(blameExit(head, base, policy));
  warnings.push(...doubts(flaky, base, policy));
  return { ...findings("tests", withoutNeedlessExcuse(objections, policy), tally(tests), warnings), tests };
}

/** Whose fault it is that the change has no whole report, or one without tests. */
function blameSilence(head: SuiteRun, base: SuiteRun | undefined, policy: Policy): Objection {
  const describe = (run: SuiteRun): string => (run.report?.value ? "no test ran" : whyNoReport(run, policy));
  const problem = describe(head);
  if (base && !(base.report?.value && anyRan(base.report.value))) {
    const onBase = describe(base);
    const message =
      problem === onBase ? `on the change and the base alike, ${problem}` : `${problem}, but on the base ${onBase}`;
    return { code: "base_broken", message };
  }
  return head.report?.value
    ? { code: "tests_missing", message: base ? `${problem}, though some do on the base` : problem }
    : { code: "report_invalid", message: base ? `${problem}; the base's is whole` : problem };
}

function flakyOn(head: Results, base: Results | undefined): TestResult[] {
  const flaky = new Map<string, TestResult>();
  for (const results of [base ?? [], head]) {
    for (const [identity, test] of results) if (test.flaky) flaky.set(identity, test);
  }
  return [...flaky.values()];
}

function* doubts(flaky: TestResult[], base: SuiteRun | undefined, policy: Policy): Generator<Warning> {
  if (base && !base.report?.value) {
    const message = `a removed test would go unseen, since on the base ${whyNoReport(base, policy)}`;
    yield { code: "base_not_compared", message };
  }
  if (flaky.length > 0) yield { code: "tests_flaky", message: aboutTests(flaky, "passed and failed on the same code") };
}

/** A broken base is the reason only if nothing else is wrong. */
function withoutNeedlessExcuse(objections: Objection[], policy: Policy): Objection[] {
  return vetoes(objections, policy) ? objections.filter(({ code }) => code !== "base_broken") : objections;
}

function tally({ passed, skipped }: TestSummary): string {
  return counted(passed, "test passes", "tests pass") + (skipped > 0 ? `, ${skipped} skipped` : "");
}
