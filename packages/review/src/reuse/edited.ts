import { blocked, Changes, isGreen, type Run, type RunRequest, type Workspace } from "@veto/workspace";
import { filesReportedBy, selecting } from "../steps/select.ts";
import type { StepToRun } from "../steps/step-to-run.ts";
import { isAffected, type Needed, namesOfOthers, thoseAffected, thoseThatReach } from "./builds.ts";
import { chooseAffected } from "./choose.ts";
import { ofTests } from "./inputs.ts";
import { asReused, namesItsFiles, resultsOfFiles, withKept } from "./merge.ts";
import type { Narrower, Narrowing } from "./narrow.ts";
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
  const { side, edits, sharesBuilds } = request;
  const changes = changesOf(workspace, request);
  const affected = thoseAffected(needed, changes);
  const rebuilt = thoseThatReach(own, affected);
  const asked = { ...request, unaffected: namesOfOthers(needed, rebuilt) };

  const runStep = async (): Promise<Run> => {
    if (!isAffected(own, changes)) return { ...asReused(own.run, { confirmsFailures: false }), collected: [] };
    const narrowing = await narrower.plan(step, own, changes, side);
    const selected = narrowing && (await passesSelected(workspace, step, asked, narrowing));
    if (selected) return selected;
    const narrowed = narrowing && (await narrower.run(step, asked, narrowing));
    return typeof narrowed === "object" ? narrowed.run : workspace.run(step, asked);
  };
  const run = await runStep();
  const [last] = affected.findLast((need) => !rebuilt.includes(need)) ?? [];
  if (!last || !isGreen(run)) return run;

  // The step has not noticed the edits. A build that it does not read may still refuse them.
  const build = await workspace.run(last, { side, edits, sharesBuilds, unaffected: namesOfOthers(needed, affected) });
  return build.unexplained ? blocked(build.blockedBy ?? last.name, build) : run;
}

/**
 * Where many files stay in a run only because something lists their folder, `select` can leave them in place and not run
 * them. Undefined unless that is the case and the affected files pass, since only the step's own command may fail them.
 */
async function passesSelected(
  workspace: Workspace,
  step: StepToRun,
  request: RunRequest,
  { earlier, changes, hidden }: Narrowing,
): Promise<Run | undefined> {
  const { run: whole, inputs } = earlier;
  const [results, files] = [whole.report?.value, chooseAffected(inputs, changes)];
  if (!results || !files || !isGreen(whole) || !namesItsFiles(results, inputs)) return undefined;
  const selection = 2 * files.length <= inputs.tests.size - hidden.length && selecting(step, files);
  const run = selection && (await workspace.run(selection, request));
  if (!run || !isGreen(run)) return undefined;
  const ran = filesReportedBy(run);
  const rest = [...inputs.tests.keys()].filter((file) => !ran.has(file));
  return files.every((file) => ran.has(file)) ? withKept(run, resultsOfFiles(results, rest), rest, whole) : undefined;
}
