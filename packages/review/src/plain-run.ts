import { stepsOf } from "@veto/core";
import { isGreen, type Side } from "@veto/workspace";
import type { SandboxContext } from "./checks/check.ts";
import type { PlainRun } from "./options.ts";
import { getReadyToRun } from "./ready-to-run.ts";

/** Runs each step once, as ordinary CI would, and judges nothing. The policy must have `reuse: false`. */
export async function runPlainly(context: SandboxContext, side: Side): Promise<PlainRun | undefined> {
  const { rules, runs } = context;
  if (!(await getReadyToRun(context, side))) return undefined;

  const plain: PlainRun = { failed: [], durationMs: 0 };
  for (const step of stepsOf(rules)) {
    if (step.after.some(({ name }) => plain.failed.includes(name))) continue;
    const run = await runs.run(step, { side });
    plain.durationMs += run.durationMs;
    if (!isGreen(run)) plain.failed.push(step.name);
  }
  return plain;
}
