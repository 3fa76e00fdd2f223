import { type Results, timesRun } from "@veto/reports";
import type { Trial } from "../contract.ts";
import { attempt, type Setup } from "./attempt.ts";
import { hitLimit, isGreen, type SuiteRun } from "./suite-run.ts";

type Settled = (run: SuiteRun) => boolean | Promise<boolean>;

/**
 * Runs the tests under `test.retries`. A run that met a limit is not repeated, since it is the dearest kind.
 * `isSettled` spares the retries of a red run that is good enough.
 */
export async function runWithRetries(trial: Trial, setup: Setup, isSettled: Settled = () => false): Promise<SuiteRun> {
  let run = await attempt(trial, setup);
  for (let retry = 0; retry < trial.policy.test.retries; retry++) {
    if (isGreen(run) || hitLimit(run) || (await isSettled(run))) break;
    run = merge(run, await attempt(trial, setup));
  }
  return run;
}

/** Runs the base. A failure there excuses the change, so it has to show at least twice. */
export async function runControl(trial: Trial): Promise<SuiteRun> {
  const setup: Setup = { step: "tests", side: "base" };
  let run = await attempt(trial, setup);
  for (let retry = 0; retry < Math.max(1, trial.policy.test.retries); retry++) {
    if (isGreen(run) || (retry > 0 && run.ending !== "exited")) break;
    run = merge(run, await attempt(trial, setup));
  }
  return run;
}

/** What two attempts show together: a test fails only if it never passed. */
function merge(earlier: SuiteRun, later: SuiteRun): SuiteRun {
  const log = Buffer.concat([tail(earlier.log), Buffer.from("\n[veto] The run failed. It runs again.\n"), later.log]);
  const [before, after] = [earlier.report?.value, later.report?.value];
  if (before && after) {
    const isStillUnexplained = earlier.unexplained && later.exitCode !== 0;
    return {
      ...later,
      log,
      report: { value: mergeResults(before, after) },
      unexplained: later.unexplained || isStillUnexplained,
      recovered: earlier.recovered || (earlier.unexplained && !isStillUnexplained),
    };
  }
  if (before || (earlier.ending === "exited" && later.ending !== "exited")) return { ...earlier, log };
  return { ...later, log, recovered: after !== undefined || isGreen(later) };
}

const EARLIER_LOG_BYTES = 1024 * 1024;
const tail = (log: Buffer): Buffer => log.subarray(-EARLIER_LOG_BYTES);

function mergeResults(earlier: Results, later: Results): Results {
  const merged = new Map(later);
  for (const [identity, first] of earlier) {
    const second = later.get(identity);
    if (!second && first.standIn) {
      merged.set(identity, { ...first, failed: 0, flaky: true });
    } else if (!second || timesRun(second) < timesRun(first)) {
      merged.set(identity, first);
    } else {
      const better = second.failed < first.failed || timesRun(first) === 0 ? second : first;
      const flaky = first.flaky || (timesRun(first) > 0 && first.failed !== second.failed);
      merged.set(identity, { ...better, flaky, message: first.message ?? second.message });
    }
  }
  return merged;
}
