import type { TestSummary } from "@veto/core";
import { unmetAmong } from "../compare/must-pass.ts";
import type { Trial } from "../contract.ts";
import type { Control } from "../runs/control.ts";
import { runWithRetries } from "../runs/retry.ts";
import { hitLimit, isGreen, type SuiteRun } from "../runs/suite-run.ts";
import { blameExit, commandOf } from "./by-exit.ts";
import { judgeByTest } from "./by-test.ts";
import { type Findings, findings } from "./findings.ts";
import { excusesOldFailures } from "./test-rules.ts";

/** Runs the change's tests. */
export async function runHead(trial: Trial, control: Control): Promise<SuiteRun> {
  const head = await runWithRetries(trial, { step: "tests", side: "head" }, async (run) => {
    const { test } = trial.policy;
    const results = run.report?.value;
    if (!results || run.unexplained || !excusesOldFailures(test)) return false;
    const base = (await control(run))?.report?.value;
    const allOld = [...results].every(([identity, { failed }]) => failed <= (base?.get(identity)?.failed ?? 0));
    return allOld && unmetAmong(test.must_pass, results).failing.length === 0;
  });
  await trial.attach("test_log", head.log);
  return head;
}

export async function checkTests(
  trial: Trial,
  head: SuiteRun,
  control: Control,
): Promise<Findings & { tests?: TestSummary }> {
  const { policy } = trial;
  const found =
    policy.test.report && !hitLimit(head)
      ? await judgeByTest(trial, head, await control(head))
      : findings(
          "tests",
          isGreen(head) ? [] : [blameExit(head, await control(head), policy)],
          `${commandOf(policy)} passes`,
        );
  if (head.recovered) {
    found.warnings.push({ code: "tests_flaky", message: `${commandOf(policy)} failed, and did better on a retry` });
  }
  return found;
}
