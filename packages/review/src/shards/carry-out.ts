import { stepsOf } from "@veto/core";
import type { Run } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { getReadyToRun } from "../ready-to-run.ts";
import type { Order } from "./order.ts";

/** Does one run for a review on another worker. It asks to `take` the run only once it is ready to start it. */
export async function carryOut(
  context: SandboxContext,
  { step: name, side, fingerprint, run, timeout_s, edits }: Order,
  take: () => Promise<boolean>,
): Promise<Run | undefined> {
  const { rules, runs } = context;
  const step = stepsOf(rules).find((it) => it.name === name);
  if (!step || runs.fingerprint(side) !== fingerprint) return undefined;
  if (!(await getReadyToRun(context, side)) || !(await take())) return undefined;
  const files = edits.map(
    ({ path, content, executable }) => [path, { bytes: Buffer.from(content, "base64"), executable }] as const,
  );
  return runs.run({ ...step, run, timeout_s }, { side, edits: new Map(files) });
}
