import type { CoveragePolicy, CoverageSummary, Objection, Warning } from "@veto/core";
import { describeRatio, floorRatio, isBelow, MEASURES } from "@veto/reports";
import type { Control } from "../runs/control.ts";
import type { SuiteRun } from "../runs/suite-run.ts";
import { type Findings, findings } from "./findings.ts";

/** Holds the change to each floor, unless the base misses it too and the change does not lower the figure. */
export async function checkCoverage(
  policy: CoveragePolicy,
  run: SuiteRun,
  control: Control,
): Promise<Findings & { coverage?: CoverageSummary }> {
  const measured = run.coverage?.value;
  if (!measured) return findings("coverage", [blameAbsence(policy, run, await control(run))], "");

  const coverage: CoverageSummary = {};
  const objections: Objection[] = [];
  const warnings: Warning[] = [];
  for (const measure of MEASURES) {
    const [floor, head] = [policy[measure], measured[measure]];
    if (floor === undefined || !head) continue;
    coverage[measure] = { floor, head };
    if (head.total === 0)
      warnings.push({ code: "coverage_empty", message: `the coverage report counts no ${measure}` });
    if (!isBelow(head, floorRatio(floor))) continue;

    const baseRun = await control(run);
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
    coverage[measure] = { floor, head, base };
    const message = `${miss}; the base has ${describeRatio(base)}`;
    if (isBelow(head, base)) objections.push({ code: "coverage_low", message });
    else warnings.push({ code: "coverage_low_on_base", message });
  }
  const figures = Object.entries(coverage).map(([measure, { head }]) => `${measure} ${describeRatio(head)}`);
  return { ...findings("coverage", objections, figures.join(", "), warnings), coverage };
}

function blameAbsence({ path }: CoveragePolicy, head: SuiteRun, base: SuiteRun | undefined): Objection {
  const problem = `the coverage report ${path} ${head.coverage?.problem}`;
  if (base && !base.coverage?.value)
    return { code: "base_broken", message: `${problem}, and the base has no usable one either` };
  return { code: "report_invalid", message: base ? `${problem}; the base's is whole` : problem };
}
