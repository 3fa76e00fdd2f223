import { CHECKS, decide, type Report, unreviewedReport } from "@veto/core";
import { type Entry, idleRun } from "@veto/fleet";

/** The worker's report or, for a task that has no usable one, a report that says why. */
export function reportOf(entry: Entry): Report {
  const { assignment, report, cancelled, unserved, damage = "there is no report" } = entry;
  if (cancelled !== undefined) {
    // A worker that was running it has left its log, and nothing else of its report counts.
    const withdrawn = unreviewedReport(assignment, { cancelled }, report?.run ?? idleRun(entry, "none"));
    const { base, head } = entry.resolvedCommits() ?? {};
    const subject = {
      ...withdrawn.subject,
      ...(base && { base }),
      ...(head && assignment.task.kind !== "patch" && { head }),
    };
    return { ...withdrawn, subject, artifacts: report?.artifacts ?? {} };
  }
  if (unserved !== undefined) {
    const objection = { code: "no_worker", message: unserved } as const;
    return unreviewedReport(assignment, { objection }, idleRun(entry, "none"));
  }
  return report ?? failureReport(entry, damage);
}

/** Nothing stands against it, and yet it cannot pass, as when its worker's release did not have a check that this one demands. */
export function lacksChecks({ report, cancelled }: Entry): boolean {
  if (!report || cancelled !== undefined) return false;
  const isFault = ({ code }: { code: string }): boolean => code === "internal_error";
  return (
    !report.checks.some(({ objections }) => objections.some(isFault)) && decide(report, CHECKS).reasons.some(isFault)
  );
}

export function failureReport(entry: Entry, message: string): Report {
  const objection = { code: "internal_error", message: message.slice(0, 1000) } as const;
  return unreviewedReport(entry.assignment, { objection }, idleRun(entry, "none"));
}
