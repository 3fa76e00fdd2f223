import type { Limits } from "@veto/core";

export const MB = 1024 * 1024;

/**
 * What the kernel refuses outright. Each lies above the policy's limit, so that the watch normally comes first and can
 * name the cause, where a refused call would look like any failed test.
 */
export interface HardLimits {
  /** Of one process. It counts what is reserved and never touched, of which runtimes hold a lot. */
  dataBytes: number | undefined;
  fileBytes: number;
  /** Processes and their threads. */
  tasks: number | undefined;
}

export function hardLimitsOf(limits: Limits, hasCgroup: boolean): HardLimits {
  return {
    dataBytes: hasCgroup ? undefined : (2 * limits.memory_mb + 2048) * MB,
    fileBytes: (limits.disk_mb + 1) * MB,
    tasks: 2 * threadLimit(limits),
  };
}

export function threadLimit(limits: Limits): number {
  return 4 * limits.processes + 256;
}
