import { blocked, Changes, isGreen, type Run, type RunRequest, type Workspace } from "@veto/workspace";
import type { StepToRun } from "../steps/step-to-run.ts";
import { isUnaffected } from "./choose.ts";
import { asReused } from "./merge.ts";
import type { Narrower } from "./narrow.ts";
import type { Result } from "./store.ts";

/** What this review knows of a step on the unedited side, and of each step that it needs. */
export interface Unedited {
  own: Result;
  needed: [step: StepToRun, result: Result][];
}

/** Runs a step on an edited tree, as for a mutant, with only the builds and the test files that the edits can reach. */
export async function runEdited(
  { workspace, narrower }: { workspace: Workspace; narrower: Narrower },
  step: StepToRun,
  request: RunRequest,
  { own, needed }: Unedited,
): Promise<Run> {
  const { side, edits = new Map() } = request;
  const { tree } = workspace.options[side] ?? workspace.options.head;
  const changes = new Changes().addEdits(tree, edits);
  const affected: Unedited["needed"] = [];
  for (const [need, result] of needed) {
    if (!isAffected(result, changes)) continue;
    affected.push([need, result]);
    changes.addRewritten(result.run.outputs?.listing);
  }
  const rebuilt = thoseThatReach(own, affected);
  const allBut = (steps: StepToRun[]): string[] => needed.flatMap(([need]) => (steps.includes(need) ? [] : need.name));
  const asked = { ...request, unaffected: allBut(rebuilt) };

  const runStep = async (): Promise<Run> => {
    if (!isAffected(own, changes)) return { ...asReused(own.run), collected: [] };
    const narrowing = await narrower.plan(step, own, changes, side);
    return (narrowing && (await narrower.run(step, asked, narrowing)))?.run ?? workspace.run(step, asked);
  };
  const run = await runStep();
  const [last] = affected.findLast(([need]) => !rebuilt.includes(need)) ?? [];
  if (!last || !isGreen(run)) return run;

  // The step has not noticed the edits. A build that it does not read may still refuse them.
  const build = await workspace.run(last, { side, edits, unaffected: allBut(affected.map(([need]) => need)) });
  return build.unexplained ? blocked(build.blockedBy ?? last.name, build) : run;
}

function isAffected({ inputs }: Result, changes: Changes): boolean {
  return !inputs || !isUnaffected(inputs, changes);
}

/** Those of the affected steps whose files the step reads, directly or through another of them. */
function thoseThatReach(own: Result, affected: Unedited["needed"]): StepToRun[] {
  const readers = [own];
  return affected.toReversed().flatMap(([need, result]) => {
    const rewritten = new Changes().addRewritten(result.run.outputs?.listing);
    if (!readers.some((reader) => isAffected(reader, rewritten))) return [];
    readers.push(result);
    return need;
  });
}
