import type { ReasonCode } from "@veto/core";
import type { Judge, Judgement, Trial } from "./contract.ts";
import { runSuite, type SuiteRun } from "./suite-run.ts";

const passes = (run: SuiteRun): boolean => run.ending === "exited" && run.exitCode === 0;

export function createJudge(): Judge {
  return { judge };
}

async function judge(trial: Trial): Promise<Judgement> {
  const objecting = (code: ReasonCode, message: string): Judgement => ({
    checks: [{ name: "tests", message, objections: [{ code, message }] }],
    warnings: [],
  });
  const { test, coverage } = trial.policy;
  if (test.report || test.pin || test.prove || coverage)
    return objecting("policy_invalid", "only exit codes are judged");
  const head = await runSuite(trial, "head");
  await trial.attach("test_log", head.log);
  if (passes(head)) return { checks: [{ name: "tests", message: "the tests pass", objections: [] }], warnings: [] };
  if (trial.hasBase) {
    const base = await runSuite(trial, "base");
    await trial.attach("base_test_log", base.log);
    if (!passes(base)) return objecting("base_broken", "the tests fail on the base too");
  }
  if (head.ending === "exited") return objecting("tests_failed", `the tests fail with exit code ${head.exitCode}`);
  if (head.ending === "timeout") return objecting("tests_timed_out", `the tests did not finish in ${test.timeout_s} s`);
  return objecting("limit_exceeded", `the tests passed the limit on ${head.ending}`);
}
