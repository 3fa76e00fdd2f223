import { type Results, timesRun } from "@veto/reports";
import { isGreen, type Run } from "@veto/workspace";

/** What a run and its retry show together: a test fails only if it never passed. */
export function mergeRuns(earlier: Run, later: Run): Run {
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
