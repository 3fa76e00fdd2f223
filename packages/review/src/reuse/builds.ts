// Which of the steps that a step needs have to run again for an edited tree.
import { Changes } from "@veto/workspace";
import type { StepToRun } from "../steps/step-to-run.ts";
import { isUnaffected } from "./choose.ts";
import type { Inputs } from "./inputs.ts";
import type { Result } from "./store.ts";

/** The steps that a step needs, in their order, each with its result on the unedited side. */
export type Needed = [step: StepToRun, result: Result][];

export function isAffected({ inputs }: Pick<Result, "inputs">, changes: Changes): boolean {
  return !inputs || !isUnaffected(inputs, changes);
}

/** Those that read the changes, or what such a one writes. It adds all that they write to `changes`. */
export function thoseAffected(needed: Needed, changes: Changes): Needed {
  return needed.filter(([, result]) => {
    if (!isAffected(result, changes)) return false;
    changes.addRewritten(result.run.outputs?.listing);
    return true;
  });
}

/** Those whose files the step reads, directly or through another of them. */
export function thoseThatReach(own: Result, needed: Needed): Needed {
  const readers = [own.inputs && withoutSearch(own.inputs)];
  return needed.toReversed().filter(([, result]) => {
    const rewritten = new Changes().addRewritten(result.run.outputs?.listing);
    if (!readers.some((inputs) => isAffected({ inputs }, rewritten))) return false;
    readers.push(result.inputs);
    return true;
  });
}

/** A runner's search for tests passes through a build's folders. Had it found one there, it would have opened it. */
function withoutSearch(inputs: Inputs): Inputs {
  return { ...inputs, runner: { ...inputs.runner, listed: new Set() } };
}

export function namesOfOthers(needed: Needed, some: Needed): string[] {
  return needed.flatMap((need) => (some.includes(need) ? [] : need[0].name));
}
