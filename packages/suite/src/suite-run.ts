import type { Execution } from "@veto/sandbox";
import type { Side, Trial } from "./contract.ts";

/** What the test command did on one tree. */
export interface SuiteRun {
  ending: Execution["ending"] | "bootstrap";
  exitCode: number | null;
  log: Buffer;
}

export async function runSuite(trial: Trial, side: Side): Promise<SuiteRun> {
  const workspace = await trial.open(side);
  if ("bootstrapFailed" in workspace)
    return { ending: "bootstrap", exitCode: null, log: Buffer.from(workspace.bootstrapFailed) };
  try {
    return await trial.run(workspace, { step: "tests", side });
  } finally {
    await workspace.dispose();
  }
}
