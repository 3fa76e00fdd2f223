import type { Results, TestResult } from "@veto/reports";
import type { Trial } from "../contract.ts";
import type { Control } from "../runs/control.ts";
import { runWithRetries } from "../runs/retry.ts";
import { hitLimit, isGreen, type SuiteRun } from "../runs/suite-run.ts";
import { getsThrough } from "./by-exit.ts";
import { aboutTests, type Findings, findings, skipped } from "./findings.ts";
import { changedTestFiles } from "./test-files.ts";

/** One of the change's tests must fail on the old code. */
export async function checkProof(trial: Trial, head: SuiteRun, control: Control): Promise<Findings> {
  const borrowed = changedTestFiles(trial);
  // With no test file changed, the change's tests on the old code are the base's own run.
  const old = trial.hasBase && (borrowed.length > 0 ? await runOnOldCode(trial, borrowed) : await control(head));
  if (!old) return skipped("prove", "a root commit has no old code");

  const [before, after] = [old.report?.value, head.report?.value];
  const proofs = before && after ? proofsAmong(before, after) : [];
  if (proofs.length > 0)
    return findings("prove", [], aboutTests(proofs, "fails without the change", "fail without the change"));
  if (isGreen(old) || (before && !old.unexplained)) {
    const message =
      borrowed.length > 0
        ? "no test of the change fails without it: add one that fails on the base's code"
        : `the change edits no test in test.files (${trial.policy.test.files.join(", ")}), and fixes none`;
    return findings("prove", [{ code: "tests_prove_nothing", message }], "");
  }
  if (await failsAnyway(old, control)) {
    const message = "the change's tests cannot be tried on the old code, since the base does not get through its own";
    return findings("prove", [{ code: "base_broken", message }], "");
  }
  return findings("prove", [], "the tests fail without the change");
}

async function runOnOldCode(trial: Trial, borrowed: string[]): Promise<SuiteRun> {
  const run = await runWithRetries(trial, { step: "prove", side: "base", borrowed });
  await trial.attach("prove_log", run.log);
  return run;
}

/** Those that fail on the old code and pass on the new. A file that only the new code lets load counts too. */
function proofsAmong(old: Results, head: Results): TestResult[] {
  return [...old]
    .filter(([identity, test]) => {
      const now = head.get(identity);
      return now ? test.failed > now.failed && now.passed > test.passed : test.failed > 0 && test.standIn !== undefined;
    })
    .map(([, test]) => test);
}

/** A run that never started shows nothing, and nor does a hang or a crash that the base has by itself. */
async function failsAnyway(old: SuiteRun, control: Control): Promise<boolean> {
  if (old.ending === "bootstrap") return true;
  if (!hitLimit(old) && !old.report) return false;
  const base = await control(old);
  return base !== undefined && !(old.report?.value ? !base.unexplained : getsThrough(base));
}
