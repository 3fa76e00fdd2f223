// Coverage slows every run, and most of all a run of a few test files, after which the runner measures all other sources.
import type { Project } from "../project.ts";
import type { Suite } from "./parts.ts";

export const COVERAGE_FLAG = /^--(coverage(\.enabled)?(=.*)?|collect-?[cC]overage|check-coverage|100)$/;
const NOTE = "Coverage is off, since it has no floor that could fail the tests.";

/** Turns coverage off in the suites whose verdict it cannot alter. */
export async function dropNeedlessCoverage(project: Project, suites: Suite[]): Promise<void> {
  for (const { invocation } of suites) {
    const { runner, options } = invocation;
    if (!runner.coverage) continue;
    const { off, isOn, mayHaveFloor, settings } = runner.coverage;
    const others = options.filter((word) => !COVERAGE_FLAG.test(word));
    const hasFlag = others.length < options.length;
    if (!hasFlag && !(await project.states(isOn, settings))) continue;
    if (mayHaveFloor.test(options.join(" ")) || (await project.states(mayHaveFloor, settings))) continue;
    invocation.options = others;
    invocation.isWhole &&= !hasFlag;
    invocation.runner = {
      ...runner,
      flags: (file) => `${runner.flags(file)} ${off}`,
      selecting: runner.selecting?.replace(off, "") ?? "",
      note: NOTE,
    };
  }
}
