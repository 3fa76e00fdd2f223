import { messageOf, type Report, unreviewedReport } from "@veto/core";
import { type Entry, idleRun } from "@veto/fleet";

/** The worker's report or, for a task that has no usable one, a report that says why. */
export function reportOf(entry: Entry): Report {
  if (entry.cancelled !== undefined) {
    return unreviewedReport(entry.assignment(), { cancelled: entry.cancelled }, idleRun(entry, "none"));
  }
  try {
    return entry.report();
  } catch (error) {
    return failureReport(entry, `the worker's report cannot be read: ${messageOf(error).replace(/\s+/g, " ")}`);
  }
}

export function failureReport(entry: Entry, message: string): Report {
  const objection = { code: "internal_error", message: message.slice(0, 1000) } as const;
  return unreviewedReport(entry.assignment(), { objection }, idleRun(entry, "none"));
}
