import { checkNameOf, stepsOf, TEST_STEP } from "@veto/core";
import type { SandboxContext } from "../checks/check.ts";
import { getReadyToRun } from "../ready-to-run.ts";

/** Runs each step on the change as its check does. The task has `whole`, so each run is held against what reuse gives. */
export async function auditSteps(context: SandboxContext): Promise<void> {
  const { rules, runs } = context;
  if (!(await getReadyToRun(context, "head"))) return;
  for (const step of stepsOf(rules)) {
    const coverage = step.name === TEST_STEP ? rules.coverage : undefined;
    await runs.run({ ...step, coverage }, { side: "head", label: checkNameOf(step) });
  }
}
