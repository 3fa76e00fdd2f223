import type { Execution } from "@veto/sandbox";

const LIMITS = { memory: "memory_mb", processes: "processes", disk: "disk_mb" };

/** Completes a sentence such as "bootstrap …". */
export function howItEnded({ ending, exitCode }: Execution): string {
  if (ending === "exited") return `fails with exit code ${exitCode}`;
  return ending === "timeout" || ending === "stalled" ? "runs out of time" : `goes past limits.${LIMITS[ending]}`;
}
