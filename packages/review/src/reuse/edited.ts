import { blocked, Changes, isGreen, type Run, type RunRequest, type Workspace } from "@veto/workspace";
import type { StepToRun } from "../steps/step-to-run.ts";
import { isAffected, type Needed, namesOfOthers, thoseAffected, thoseThatReach } from "./builds.ts";
import { ofTests } from "./inputs.ts";
import { asReused } from "./merge.ts";
import type { Narrower } from "./narrow.ts";
import type { Result } from "./store.ts";

/** What this review knows of a step on the unedited side, and of each step that it needs. */
export interface Unedited {
  own: Result;
  needed: Needed;
}

function changesOf(workspace: Workspace, { side, edits = new Map() }: RunRequest): Changes {
  return new Changes().addEdits((workspace.options[side] ?? workspace.options.head).tree, edits);
}

/** The request for a variant of the step, such as its `select`, without the builds that cannot matter to that. */
export function withFewerBuilds(
  workspace: Workspace,
  request: RunRequest,
  { own, needed }: Unedited,
  selected?: readonly string[],
): RunRequest {
  const inputs = own.inputs && selected ? ofTests(own.inputs, selected) : own.inputs;
  const rebuilt = thoseThatReach({ ...own, inputs }, thoseAffected(needed, changesOf(workspace, request)));
  return { ...request, unaffected: namesOfOthers(needed, rebuilt) };
}

/** Runs a step on an edited tree, as for a mutant, with only the builds and the test files that the edits can reach. */
export async function runEdited(
  { workspace, narrower }: { workspace: Workspace; narrower: Narrower },
  step: StepToRun,
  request: RunRequest,
  { own, needed }: Unedited,
): Promise<Run> {
  const { side, edits } = request;
  const changes = changesOf(workspace, request);
  const affected = thoseAffected(needed, changes);
  const rebuilt = thoseThatReach(own, affected);
  const asked = { ...request, unaffected: namesOfOthers(needed, rebuilt) };

  const runStep = async (): Promise<Run> => {
    if (!isAffected(own, changes)) return { ...asReused(own.run), collected: [] };
    const narrowing = await narrower.plan(step, own, changes, side);
    return (narrowing && (await narrower.run(step, asked, narrowing)))?.run ?? workspace.run(step, asked);
  };
  const run = await runStep();
  const [last] = affected.findLast((need) => !rebuilt.includes(need)) ?? [];
  if (!last || !isGreen(run)) return run;

  // The step has not noticed the edits. A build that it does not read may still refuse them.
  const build = await workspace.run(last, { side, edits, unaffected: namesOfOthers(needed, affected) });
  return build.unexplained ? blocked(build.blockedBy ?? last.name, build) : run;
}
