import { clipped, type Objection, type ReasonCode, type Rules, TEST_STEP } from "@veto/core";
import { countOf, type Results } from "@veto/reports";
import { hitLimit, isGreen, type Run, type Runnable } from "@veto/workspace";
import { excerptOf } from "./excerpt.ts";

export const anyRan = (results: Results | undefined): results is Results =>
  results !== undefined && countOf(results, "passed") + countOf(results, "failed") > 0;

/** Whether the command as a whole went wrong, as opposed to some of its tests. */
export function isBroken(run: Run): boolean {
  return run.unexplained || (run.report !== undefined && !anyRan(run.report.value));
}

export const timedOut = ({ ending }: Run): boolean => ending === "timeout" || ending === "stalled";

export function getsThrough(run: Run): boolean {
  return isGreen(run) || anyRan(run.report?.value);
}

export function doesBetter(base: Run, head: Run): boolean {
  if (head.report && !anyRan(head.report.value)) return anyRan(base.report?.value);
  // To be the measure of time and memory, the base only has to get through its tests.
  return hitLimit(head) ? getsThrough(base) : base.exitCode === 0 && !base.unexplained;
}

/** The one rule of blame: a broken run is the change's fault only if the base, which a root commit lacks, does better. */
export function blame(step: Runnable, head: Run, base: Run | undefined, rules: Rules): Objection {
  const describe = (run: Run): string => whatHappened(step, run, rules);
  const lacksTests = head.report !== undefined && !anyRan(head.report.value);
  const cause = { step: step.name, excerpt: excerptOf(head.log, base?.log) };
  const failure = `${commandOf(step)} ${describe(head)}`;
  if (base && !doesBetter(base, head)) {
    const onBase =
      describe(base) === describe(head) ? "; the same happens on the base" : `, and on the base it ${describe(base)}`;
    return { code: "base_broken", message: failure + onBase, ...cause };
  }
  if (base?.recovered) {
    return { code: "base_broken", message: `${failure}, and on the base it passes only some of the time`, ...cause };
  }
  const control = hitLimit(head)
    ? "; the base stays within that limit"
    : lacksTests
      ? "; on the base its tests run"
      : ", and passes on the base";
  return { code: codeOf(step, head, lacksTests), message: failure + (base ? control : ""), ...cause };
}

/** What is said in place of blame when the time for reruns is over before a flake is ruled out. */
export function unconfirmed(objection: Objection): Objection {
  const message = `${objection.message}. The time for reruns ended before a flake could be ruled out`;
  return { ...objection, code: "failure_unconfirmed", message };
}

function codeOf({ name }: Runnable, run: Run, lacksTests: boolean): ReasonCode {
  if (hitLimit(run) && !timedOut(run)) return "limit_exceeded";
  if (name === "bootstrap") return "bootstrap_failed";
  if (lacksTests) return run.report?.value ? "tests_missing" : "report_invalid";
  if (name !== TEST_STEP) return "step_failed";
  return timedOut(run) ? "tests_timed_out" : "tests_failed";
}

export function commandOf({ name, run }: Runnable): string {
  return name === "bootstrap" ? name : `\`${clipped(run, 120)}\``;
}

/** Completes "the command …", in words that hold nothing which differs from one run to the next. */
export function whatHappened({ timeout_s, report }: Runnable, run: Run, { limits }: Rules): string {
  switch (run.ending) {
    case "exited":
      if (run.report?.problem)
        return `exits with ${run.exitCode}, and its report ${report?.path ?? "on standard output"} ${run.report.problem}`;
      return `exits with ${run.exitCode}${run.report && !anyRan(run.report.value) ? ", and runs no test" : ""}`;
    case "blocked":
      return `cannot start, since ${run.blockedBy} fails`;
    case "timeout":
    case "stalled":
      return `does not finish within ${timeout_s} s`;
    case "memory":
      return `needs more than ${limits.memory_mb} MB of memory`;
    case "processes":
      return `starts more than ${limits.processes} processes`;
    case "disk":
      return `writes more than ${limits.disk_mb} MB`;
  }
}
