import type { CoveragePolicy, Step } from "@veto/core";
import { type Coverage, countOf, type Results } from "@veto/reports";
import type { Command, Execution, Hosts, Trace } from "@veto/sandbox";
import type { Listing } from "./changes.ts";
import type { Edits } from "./edits.ts";
import type { Overlay } from "./overlay.ts";
import type { Reading } from "./report-files.ts";

export type Side = "base" | "head";

/** Bootstrap, a step of the policy or a finding's reproducer. */
export interface Runnable
  extends Pick<Step, "name" | "run" | "timeout_s">,
    Partial<Pick<Step, "dir" | "env" | "report" | "retries" | "after" | "services">> {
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
  /** Files that are written once the needed steps have run, and so do not make them run again. */
  scratch?: ReadonlyMap<string, Uint8Array> | undefined;
  /** Files that are removed at that point. */
  without?: readonly string[] | undefined;
  /** A glob from the tree's root, for `collected`. */
  collect?: string | undefined;
  /** Bootstrap runs again, on the edited tree and with no secrets. */
  rebuild?: boolean | undefined;
  /** The needed steps that need not run again for these edits. */
  unaffected?: readonly string[] | undefined;
  /** What the needed steps make of these edits is kept for the review's later runs that are given the very same `edits`. */
  sharesBuilds?: boolean | undefined;
  /** Alters the step's command, and not those of the steps that it needs. */
  rewrite?: ((command: string) => string) | undefined;
  /** Asks for a `trace`, and for the `outputs` of a step that others need. */
  watch?: boolean | undefined;
}

/** What a step wrote, and the name under which a worker's cache keeps that. */
export interface Outputs {
  name: string;
  listing: Listing;
}

/** What a step read of the tree, together with the steps that it needs. What bootstrap read is not part of it. */
export interface StepReads {
  /** Whether it opened this file, or asked for its size. */
  opened(path: string): boolean;
  /** Whether these edits could alter what it does. That covers listed folders, and names that were looked for. */
  wouldNotice(edits: Edits): boolean;
  /** Whether it reads what a step that it needs has made of this file. */
  isBuiltFrom(path: string): boolean;
  /** The only test files that can depend on this file's content. Undefined if that is not known of single tests. */
  testsOpening(path: string): string[] | undefined;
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
  /** All or part of it is from an earlier run. `durationMs` is then about what a whole run would take. */
  cached?: boolean;
  /** How many of its tests are. */
  reused?: number;
  /** Absent where the run could not be watched. It may then have read anything. */
  reads?: StepReads | undefined;
  trace?: Trace | undefined;
  outputs?: Outputs | undefined;
  /** The texts of the files that `collect` matches, however the command ended. */
  collected?: string[] | undefined;
  /** Present if the step asks for it and the command came to its own end. */
  report?: Reading<Results> | undefined;
  coverage?: Reading<Coverage> | undefined;
  /** Only for a command with a network. */
  hosts?: Hosts | undefined;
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

/** The run of a step that could not start, since `blockedBy` has ended like this. */
export function blocked(blockedBy: string, { log, durationMs, serviceFailure, serviceLogs }: Run): Run {
  const cause = { blockedBy, serviceFailure, ...(serviceLogs && { serviceLogs }) };
  return { ending: "blocked", exitCode: null, unexplained: true, log, durationMs, ...cause };
}
