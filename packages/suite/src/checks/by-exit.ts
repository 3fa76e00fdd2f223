import type { Objection } from "@veto/core";
import { clipped } from "@veto/core";
import type { Trial } from "../contract.ts";
import { hitLimit, isGreen, type SuiteRun } from "../runs/suite-run.ts";

type Policy = Trial["policy"];

/** Whose fault a failed command is, when no failed test explains it. */
export function blameExit(head: SuiteRun, base: SuiteRun | undefined, policy: Policy): Objection {
  const failure = `${commandOf(policy)} ${whatHappened(head, policy)}`;
  // To be the measure of time and memory, the base only has to get through its tests.
  if (base && !(hitLimit(head) ? getsThrough(base) : base.exitCode === 0 && !base.unexplained)) {
    return { code: "base_broken", message: `${failure}, but on the base it ${whatHappened(base, policy)}` };
  }
  if (!hitLimit(head)) return { code: "tests_failed", message: base ? `${failure}, and passes on the base` : failure };
  return {
    code: head.ending === "timeout" || head.ending === "stalled" ? "tests_timed_out" : "limit_exceeded",
    message: base ? `${failure}; the base stays within that limit` : failure,
  };
}

export function getsThrough(run: SuiteRun): boolean {
  return isGreen(run) || run.report?.value !== undefined;
}

export function commandOf({ test }: Policy): string {
  return `\`${clipped(test.run, 120)}\``;
}

/** Completes "the command …", in words that hold nothing which differs from one run to the next. */
export function whatHappened({ ending, exitCode }: SuiteRun, { test, limits }: Policy): string {
  switch (ending) {
    case "exited":
      return `exits with ${exitCode}`;
    case "bootstrap":
      return "cannot start, since bootstrap fails";
    case "timeout":
    case "stalled":
      return `does not finish within ${test.timeout_s} s`;
    case "memory":
      return `needs more than ${limits.memory_mb} MB of memory`;
    case "processes":
      return `starts more than ${limits.processes} processes`;
    case "disk":
      return `writes more than ${limits.disk_mb} MB`;
  }
}

/** Why a run has no whole report. */
export function whyNoReport(run: SuiteRun, policy: Policy): string {
  const { report } = policy.test;
  if (!run.report) return `${commandOf(policy)} ${whatHappened(run, policy)}`;
  const where = report?.path ?? "on standard output";
  return `the report ${where} ${run.report.problem}${run.exitCode === 0 ? "" : ` (exit code ${run.exitCode})`}`;
}
