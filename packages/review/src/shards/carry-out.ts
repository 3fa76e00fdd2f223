import { demandedNames, stepsOf } from "@veto/core";
import { isGreen, type Run } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { secrets } from "../checks/secrets.ts";
import type { Order } from "./order.ts";

/** Does one run for a review on another worker. It asks to `take` the run only once it is ready to start it. */
export async function carryOut(
  context: SandboxContext,
  { step: name, side, fingerprint, run, timeout_s, edits }: Order,
  take: () => Promise<boolean>,
): Promise<Run | undefined> {
  const { review, rules, workspace } = context;
  const step = stepsOf(rules).find((it) => it.name === name);
  if (!step || workspace.fingerprintOf(side) !== fingerprint) return undefined;
  for (const check of demandedNames(secrets, rules, review.assignment.task)) await secrets.run(context, check);
  if (review.isHalted) return undefined;
  const bootstrap = await workspace.bootstrap(side);
  if ((bootstrap && !isGreen(bootstrap)) || !(await take())) return undefined;
  const files = edits.map(
    ({ path, content, executable }) => [path, { bytes: Buffer.from(content, "base64"), executable }] as const,
  );
  return workspace.run({ ...step, run, timeout_s }, { side, edits: new Map(files) });
}
