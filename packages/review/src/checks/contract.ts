import type { Objection } from "@veto/core";
import { commandOf } from "../blame/verdict.ts";
import { finderOf } from "../compare/finder.ts";
import { departuresInRuns, departuresInSources, uncomparedTests } from "../contract/departures.ts";
import { itemsFor } from "../contract/items.ts";
import { type ContractRun, runContract } from "../contract/run.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { aboutTests, logNameOf } from "../steps/names.ts";
import type { Departure } from "../test-side/departure.ts";
import { restoreTestSide } from "../test-side/restore.ts";
import { type SandboxContext, type Seen, seen } from "./check.ts";

/** Holds the change to the base's tests, as the base has them, and asks a person about each departure. */
export async function contract(context: SandboxContext, steps: JudgedStep[]): Promise<Seen> {
  const restored = await restoreTestSide(context.change, await context.testSide.split());
  const inSources = await departuresInSources(context);
  const departures: Departure[] = [...inSources];
  const rejections: Objection[] = [];
  const attachments: Seen["attachments"] = {};
  for (const judged of steps) {
    const isExplained = inSources.length > 0 || Boolean(judged.comparison?.removed.length);
    const result = restored.edits.size > 0 ? await runContract(context, judged, restored, isExplained) : undefined;
    attachments[logNameOf("contract", judged.step)] = result?.run.log;
    if (result && judged.step.pin) rejections.push(...(await breachesOfPin(context, judged, result)));
    departures.push(...(await departuresInRuns(context, judged, result)));
  }
  if (rejections.length > 0) return { ...seen(rejections), attachments };

  const mayRemove = steps.every(({ step }) => step.allow_removed);
  const open = departures.filter(({ kind }) => kind !== "removed" || !mayRemove);
  const otherwise =
    restored.edits.size > 0 ? "the base's tests pass on the new code" : "the change edits no test, helper or fixture";
  const { objections, asked } = open.length > 0 ? await itemsFor(context, open) : { objections: [], asked: [] };
  return { ...seen(objections, otherwise), asked, unread: await uncomparedTests(context, open), attachments };
}

/** Under `pin`, a test that passes on the base and fails on the new code is no question. */
async function breachesOfPin(
  { controls }: SandboxContext,
  { step }: JudgedStep,
  { broken }: ContractRun,
): Promise<Objection[]> {
  if (broken?.length === 0) return [];
  const base = await controls.get(step, { fresh: true });
  const onBase = base?.report?.value && finderOf(base.report.value);
  const tests = broken?.filter((test) => !onBase?.(test)?.failed && !onBase?.(test)?.flaky) ?? [];
  if (broken ? tests.length === 0 : !base || base.unexplained || base.recovered) return [];
  const what = broken ? aboutTests(tests, "no longer passes", "no longer pass") : `${commandOf(step)} fails`;
  return [{ code: "tests_weakened", message: `with the base's test files on the new code, ${what}`, step: step.name }];
}
