import { Fault } from "@veto/core";
import { countOf, REPORT_LIMITS, readCoverage, readResults } from "@veto/reports";
import type { Sandbox } from "@veto/sandbox";
import type { Side, Trial } from "../contract.ts";
import { attemptReading, outputOf, readReports, removeReports } from "./report-files.ts";
import type { SuiteRun } from "./suite-run.ts";

export interface Setup {
  step: "tests" | "pin" | "prove";
  side: Side;
  /** Paths to take from the other side. */
  borrowed?: string[];
}

/** Runs the tests once, in a tree that no earlier attempt has touched. */
export async function attempt(trial: Trial, setup: Setup): Promise<SuiteRun> {
  trial.signal.throwIfAborted();
  const workspace = await trial.open(setup.side);
  if ("bootstrapFailed" in workspace) return unbootstrapped(setup.side, workspace.bootstrapFailed);
  try {
    if (setup.borrowed) await trial.transplant(workspace, setup.side === "head" ? "base" : "head", setup.borrowed);
    return await runIn(workspace, trial, setup);
  } finally {
    await workspace.dispose();
  }
}

function unbootstrapped(side: Side, message: string): SuiteRun {
  if (side === "head") throw new Fault("internal_error", `the change's bootstrap passed, then failed: ${message}`);
  return { ending: "bootstrap", exitCode: null, unexplained: true, recovered: false, log: Buffer.from(message) };
}

async function runIn(workspace: Sandbox, trial: Trial, { step, side }: Setup): Promise<SuiteRun> {
  const wanted = trial.policy.test.report;
  const floors = step === "tests" ? trial.policy.coverage : undefined;
  for (const path of [wanted?.path, floors?.path]) if (path !== undefined) await removeReports(workspace, path);

  const capture = wanted && wanted.path === undefined ? { stdout: REPORT_LIMITS.bytes } : undefined;
  const { ending, exitCode, log, stdout } = await trial.run(workspace, { step, side }, { capture });
  const run = { ending, exitCode, log, recovered: false };
  if (ending !== "exited") return { ...run, unexplained: true };

  const report =
    wanted &&
    (await attemptReading(() =>
      readResults(
        wanted,
        wanted.path === undefined ? outputOf(stdout) : readReports(workspace, wanted.path),
        workspace.root,
      ),
    ));
  const coverage = floors && (await attemptReading(() => readCoverage(floors, readReports(workspace, floors.path))));
  const unexplained = exitCode !== 0 && !(report?.value && countOf(report.value, "failed") > 0);
  return { ...run, unexplained, report, coverage };
}
