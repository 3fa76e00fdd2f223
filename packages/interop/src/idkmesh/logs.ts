import type { Objection } from "@veto/core";
import { type Candidate, type CandidateFile, fileAt } from "./candidate.ts";
import type { Documents } from "./documents.ts";

const ABSENT = "log is missing or not a regular file";

export interface LogObservation {
  index: number;
  type: string;
  locator: string;
  declared_digest: string | null;
  error?: string;
  observed_digest?: string;
  bytes?: number;
  within_limit?: boolean;
  matches: boolean;
}

type LogsObservation = Awaited<ReturnType<typeof observeLogs>>;

/** The plan says which logs there must be, so a worker cannot pass by declaring none. */
export async function observeLogs({ plan, manifest }: Documents, candidate: Candidate) {
  const { required_log_types, max_log_bytes } = plan.backend;
  const seen = new Set<string>();
  const logs: LogObservation[] = [];
  for (const { type, locator, digest } of manifest.logs) {
    const file = await fileAt(locator, candidate);
    const declared = { index: logs.length + 1, type, locator, declared_digest: digest ?? null, matches: false };
    if (seen.has(locator)) logs.push({ ...declared, error: "duplicate log locator" });
    else if (!digest) logs.push({ ...declared, error: "log digest is required by evaluator policy" });
    else logs.push({ ...declared, ...(file ? await measure(file, digest, max_log_bytes) : { error: ABSENT }) });
    seen.add(locator);
  }
  const counts = required_log_types.map((type) => [type, logs.filter((log) => log.type === type).length] as const);
  return {
    required_log_types,
    observed_type_counts: Object.fromEntries(counts),
    coverage_violations: counts.flatMap(([type, count]) => coverageViolation(type, count) ?? []),
    logs,
  };
}

async function measure(file: CandidateFile, declared: string, maxBytes: number): Promise<Partial<LogObservation>> {
  const observed_digest = await file.digest();
  const within_limit = file.size <= maxBytes;
  return { observed_digest, bytes: file.size, within_limit, matches: within_limit && observed_digest === declared };
}

function coverageViolation(type: string, count: number): string | undefined {
  if (count === 0) return `required log type missing: ${type}`;
  return count > 1 ? `required log type must appear exactly once: ${type} (observed ${count})` : undefined;
}

export function logFaultsOf({ logs, observed_type_counts }: LogsObservation): Objection[] {
  const ofLogs = logs
    .filter(({ matches }) => !matches)
    .map(({ locator, error, within_limit }): Objection => {
      const fault = error ?? (within_limit ? "log differs from its declared digest" : "log is over max_log_bytes");
      return { code: error === ABSENT ? "log_missing" : "log_invalid", message: `${fault}: ${locator}` };
    });
  const ofTypes = Object.entries(observed_type_counts).flatMap(([type, count]): Objection[] => {
    const message = coverageViolation(type, count);
    return message ? [{ code: count === 0 ? "log_missing" : "log_invalid", message }] : [];
  });
  return [...ofLogs, ...ofTypes];
}
