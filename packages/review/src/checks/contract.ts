import { type Departure, departuresInRuns, departuresInSources } from "../contract/departures.ts";
import { itemsFor } from "../contract/items.ts";
import { onSteps, runsTests } from "../steps/each.ts";
import { restoreTestSide } from "../test-side/restore.ts";
import { type CheckDefinition, seen } from "./check.ts";

/** Holds the change to the base's tests, as the base has them, and asks a person about each departure. */
export const contract: CheckDefinition<"sandbox"> = {
  name: "contract",
  docs: { when: "`version: 2`, or `signoff: ask`", reasons: ["signoff_required", "tests_weakened", "tests_removed"] },
  ...onSteps(runsTests, async (context, steps) => {
    const restored = await restoreTestSide(context.change, await context.testSide.split());
    let inSources: Promise<Departure[]> | undefined;
    const compareSources = (): Promise<Departure[]> => (inSources ??= departuresInSources(context));
    const inRuns: Departure[] = [];
    for (const judged of steps) inRuns.push(...(await departuresInRuns(context, judged, restored, compareSources)));
    const departures = [...(await compareSources()), ...inRuns];
    const mayRemove = steps.every(({ step }) => step.allow_removed);
    const asked = departures.filter(({ kind }) => kind !== "removed" || !mayRemove);
    return seen(
      asked.length > 0 ? await itemsFor(context, asked) : [],
      restored.edits.size > 0 ? "the base's tests pass on the new code" : "the change edits no test, helper or fixture",
    );
  }),
};
