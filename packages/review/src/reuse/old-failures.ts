// A step's failure is never taken from an earlier run. Where nothing that it read has changed, a run of the failing files shows it anew.
import type { Run, Side, Workspace } from "@veto/workspace";
import { selectingFilesOf } from "../steps/select.ts";
import type { StepToRun } from "../steps/step-to-run.ts";

/** Whether each test that failed in `earlier` fails now too, when `select` runs only the files of those. */
export async function failsAlike(workspace: Workspace, step: StepToRun, side: Side, earlier: Run): Promise<boolean> {
  const before = earlier.report?.value;
  if (!before || earlier.unexplained) return false;
  const failing = [...before].filter(([, { failed }]) => failed > 0);
  const selection = selectingFilesOf(
    step,
    failing.map(([, test]) => test),
  );
  // Watched as the earlier run was, since that can decide a race.
  const run = selection && (await workspace.run(selection, { side, label: "rerun", watch: true }));
  const now = run && !run.unexplained ? run.report?.value : undefined;
  return now !== undefined && failing.every(([identity, { failed }]) => failed === now.get(identity)?.failed);
}
