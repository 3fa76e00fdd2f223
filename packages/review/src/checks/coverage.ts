import { type CoverageSummary, type KnownWarning, lineRanges, listed, type Objection, TEST_STEP } from "@veto/core";
import { describeRatio, floorRatio, isBelow, MEASURES } from "@veto/reports";
import type { Run } from "@veto/workspace";
import type { JudgedStep } from "../steps/judged.ts";
import { coverageOfChangedLines } from "../strength/changed-lines.ts";
import { objecting, type SandboxContext, type Seen, seen, skipped } from "./check.ts";

/** Holds the change to each floor, unless the base misses it too and the change does not lower the figure. */
export async function coverage(context: SandboxContext, steps: JudgedStep[]): Promise<Seen> {
  const floors = context.rules.coverage;
  const tests = steps.find(({ step }) => step.name === TEST_STEP);
  if (!tests || !floors) return skipped("the tests gave no result");
  const attachments: Seen["attachments"] = {};
  // A figure that excuses or blames the change is not taken from an earlier review.
  const control = async (): Promise<Run | undefined> => {
    const base = await context.controls.get(tests.step, { fresh: true });
    attachments.base_test_log = base?.log;
    return base;
  };
  const measured = tests.head.coverage?.value;
  if (!measured) {
    const [base, problem] = [await control(), `the coverage report ${floors.path} ${tests.head.coverage?.problem}`];
    if (base && !base.coverage?.value)
      return { ...objecting("base_broken", `${problem}, and the base has no usable one either`), attachments };
    return {
      ...objecting("report_invalid", base ? `${problem}; the base's report is complete` : problem),
      attachments,
    };
  }

  const warnings: KnownWarning[] = [];
  const summary: CoverageSummary = {};
  const objections: Objection[] = [];
  for (const measure of MEASURES) {
    const [floor, head] = [floors[measure], measured[measure]];
    if (floor === undefined || !head) continue;
    summary[measure] = { floor, head };
    if (head.total === 0)
      warnings.push({ code: "coverage_empty", message: `the coverage report counts no ${measure}` });
    if (!isBelow(head, floorRatio(floor))) continue;

    const baseRun = await control();
    const base = baseRun?.coverage?.value?.[measure];
    const miss = `coverage of ${measure} is ${describeRatio(head)}, under the floor of ${floor}%`;
    if (!base) {
      objections.push(
        baseRun
          ? { code: "base_broken", message: `${miss}, but the base has no figure to compare` }
          : { code: "coverage_low", message: miss },
      );
      continue;
    }
    summary[measure] = { floor, head, base };
    const message = `${miss}; the base has ${describeRatio(base)}`;
    // Deleting covered code lowers the figure, and leaves nothing more untested.
    const addsUncovered = head.total - head.covered > base.total - base.covered || !isBelow(base, floorRatio(floor));
    if (isBelow(head, base) && addsUncovered) objections.push({ code: "coverage_low", message });
    else warnings.push({ code: "coverage_low_on_base", message });
  }
  if (floors.changed_lines !== undefined) {
    const [floor, { head, uncovered }] = [floors.changed_lines, await coverageOfChangedLines(context, measured)];
    summary.changed_lines = { floor, head, uncovered };
    const places = listed(uncovered.map(({ file, lines }) => `${file}:${lineRanges(lines)}`));
    const message = `coverage of the changed lines is ${describeRatio(head)}, under the floor of ${floor}%. No test runs ${places}`;
    if (isBelow(head, floorRatio(floor))) objections.push({ code: "coverage_low", message });
  }
  const figures = Object.entries(summary).map(([measure, { head }]) => `${measure} ${describeRatio(head)}`);
  return { ...seen(objections, figures.join(", ")), warnings, attachments, evidence: { coverage: summary } };
}
