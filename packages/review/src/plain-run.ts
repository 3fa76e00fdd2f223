import { demandedNames, stepsOf } from "@veto/core";
import { isGreen, type Side } from "@veto/workspace";
import type { SandboxContext } from "./checks/check.ts";
import { secrets } from "./checks/secrets.ts";
import type { PlainRun } from "./options.ts";

/** Runs each step once, as ordinary CI would, and judges nothing. The policy must have `reuse: false`. */
export async function runPlainly(context: SandboxContext, side: Side): Promise<PlainRun | undefined> {
  const { review, rules, workspace } = context;
  for (const check of demandedNames(secrets, rules, review.assignment.task)) await secrets.run(context, check);
  if (review.isHalted) return undefined;
  const bootstrap = await workspace.bootstrap(side);
  if (bootstrap && !isGreen(bootstrap)) return undefined;

  const plain: PlainRun = { failed: [], durationMs: 0 };
  for (const step of stepsOf(rules)) {
    if (step.after.some(({ name }) => plain.failed.includes(name))) continue;
    const run = await workspace.run(step, { side });
    plain.durationMs += run.durationMs;
    if (!isGreen(run)) plain.failed.push(step.name);
  }
  return plain;
}
