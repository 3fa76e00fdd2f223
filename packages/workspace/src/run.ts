import type { CoveragePolicy, Step } from "@veto/core";
import { type Coverage, countOf, type Results } from "@veto/reports";
import type { Command, Execution } from "@veto/sandbox";
import type { Edits } from "./edits.ts";
import type { Overlay } from "./overlay.ts";
import type { Reading } from "./report-files.ts";

export type Side = "base" | "head";

/** Bootstrap, a step of the policy or a finding's reproducer. */
export interface Runnable
  extends Pick<Step, "name" | "run" | "timeout_s">,
    Partial<Pick<Step, "env" | "report" | "retries" | "after" | "services">> {
  network?: boolean;
  /** By name. Only bootstrap has any. */
  secretValues?: Record<string, string>;
  /** The coverage report to read after it. */
  coverage?: CoveragePolicy | undefined;
  overlay?: Overlay;
}

export interface RunRequest {
  side: Side;
  /** What the manifest calls this run. Default: the step's name. */
  label?: string;
  edits?: Edits | undefined;
  /** The tree holds files that are not the commit's, such as held-out tests. The workspace sets it. */
  onEditedTree?: boolean;
  onOutput?: Command["onOutput"];
}

/** What a step did on one tree, over all its retries. */
export interface Run {
  /** `blocked` if the command never ran, since `blockedBy` failed: bootstrap, a step that it needs, or a service. */
  ending: Execution["ending"] | "blocked";
  blockedBy?: string;
  exitCode: number | null;
  log: Buffer;
  durationMs: number;
  /** The command failed, and no failed test explains why. */
  unexplained: boolean;
  /** It failed in a way that a retry did not. */
  recovered?: boolean;
  /** It ran for an earlier review. */
  cached?: boolean;
  /** Present if the step asks for it and the command came to its own end. */
  report?: Reading<Results> | undefined;
  coverage?: Reading<Coverage> | undefined;
  /** What a command with the network asked for. */
  hosts?: Execution["hosts"];
  serviceLogs?: Map<string, Buffer>;
  serviceFailure?: ServiceFailure | undefined;
}

export interface ServiceFailure {
  name: string;
  /** Completes "the service NAME …". */
  what: string;
  wasReady: boolean;
  /** It ran out of time to become ready. */
  isLate: boolean;
}

export function isGreen({ unexplained, report }: Run): boolean {
  return !unexplained && (!report || (report.value !== undefined && countOf(report.value, "failed") === 0));
}

/** A timeout, or a limit on memory, processes or disk. */
export function hitLimit({ ending }: Run): boolean {
  return ending !== "exited" && ending !== "blocked";
}
