import type { Check as CheckRecord, Evidence, KnownWarning, Objection, ReasonCode, Rules, Secret } from "@veto/core";
import type { Commit } from "@veto/git";
import type { Overlay, Workspace } from "@veto/workspace";
import type { Controls } from "../blame/controls.ts";
import type { Runs } from "../blame/runs.ts";
import type { ChangedFiles } from "../changed-files.ts";
import type { Review } from "../options.ts";
import type { Change } from "../repository/change.ts";
import type { Runners } from "../shards/runners.ts";
import type { JudgedStep } from "../steps/judged.ts";
import type { TestSide } from "../test-side/test-side.ts";

/** Something that a check has to say of one changed file. */
export interface FileNote {
  path: string;
  why: string;
  /** Of the change's version. Without them, the whole edit is meant. */
  lines?: readonly number[];
}

/** All that a check saw. A check changes nothing: it returns this, and the review records it. */
export interface Seen extends Omit<CheckRecord, "name"> {
  warnings?: KnownWarning[];
  /** For the manifest. */
  evidence?: Partial<Omit<Evidence, "subject" | "artifacts">>;
  /** Logs and other blobs, by their names in `artifacts`. */
  attachments?: Record<string, Uint8Array | undefined>;
  /** The same, for only a token with the `policy` scope to read. */
  hidden?: Record<string, Uint8Array>;
  /** What it should have looked at, and could not. That has not passed. */
  unread?: FileNote[];
  /** The edits that it has evidence for. */
  vouched?: FileNote[];
  /** What its items put to a person. Without it, the whole edit of each item's files. */
  asked?: Omit<FileNote, "why">[];
  /** A step's runs, for later checks to build on. */
  judged?: JudgedStep;
  /** What bootstrap may be given. */
  secrets?: Secret[];
  /** The patch that a bundle holds. */
  patch?: { bytes: Uint8Array | undefined; digest: string | undefined };
  /** No command can usefully run after it. */
  halts?: boolean;
}

export interface TaskContext {
  review: Review;
  rules: Rules;
  /** What the checks before this one saw. */
  earlier: readonly (Seen & { name: string })[];
}

export interface DiffContext extends TaskContext {
  files: ChangedFiles;
}

export interface RepositoryContext extends TaskContext {
  /** The commit whose policy, install inputs and owners hold. A root commit has none. */
  trusted: Commit | undefined;
  change: Change;
  testSide: TestSide;
}

/**
 * Where the change replaces how it is installed or tested. Under `signed`, the context's rules hold the change's own
 * commands. Otherwise they hold the base's, which may not fit: a maintainer is `asked`, or the change left them `stale`.
 */
export type Handover =
  | { state: "signed"; ownRules: Rules; baseRules: Rules }
  | { state: "asked" | "stale"; ownRules: Rules | undefined; swapsRunner: boolean };

export interface SandboxContext extends RepositoryContext {
  handover: Handover | undefined;
  runs: Runs;
  controls: Controls;
  /** For runs that may go on side by side. */
  runners: Runners;
  /** To ask about the change's tree. Commands go through `runs`. */
  workspace: Omit<Workspace, "run" | "bootstrap">;
  /** Reads files from a ref of this or another repository. */
  overlayFrom(repo: string, ref: string, isWanted: (path: string) => boolean): Promise<Overlay>;
}

/** What a check is given, by what it needs. */
export interface Contexts {
  task: TaskContext;
  diff: DiffContext;
  repository: RepositoryContext;
  sandbox: SandboxContext;
}

/** `steps` are those that have run on the change, and that the check's row in CHECKS applies to. */
export type Check<Context> = (context: Context, steps: JudgedStep[], name: string) => Seen | Promise<Seen>;

/** `otherwise` is the message of a check that has no objection. */
export function seen(objections: Objection[], otherwise = ""): Seen {
  return { message: inSentences(objections.map(({ message }) => message)) || otherwise, objections };
}

/** Some messages end in a full stop of their own. */
function inSentences(messages: string[]): string {
  return messages.map((it, index) => (index === messages.length - 1 || it.endsWith(".") ? it : `${it}.`)).join(" ");
}

export const passing = (message: string): Seen => seen([], message);
export const objecting = (code: ReasonCode, message: string): Seen => seen([{ code, message }]);
export const skipped = (message: string): Seen => ({ message, objections: [], skipped: true });

/** A check that takes its steps one by one. */
export function forEachStep(
  judge: (context: SandboxContext, step: JudgedStep) => Promise<Seen>,
): Check<SandboxContext> {
  return async (context, steps) => {
    const all: Seen[] = [];
    for (const judged of steps) {
      const result = await judge(context, judged);
      all.push({ ...result, objections: result.objections.map((it) => ({ step: judged.step.name, ...it })) });
    }
    const message = inSentences([...new Set(all.map((result) => result.message))]);
    return {
      ...seen(
        all.flatMap(({ objections }) => objections),
        message,
      ),
      warnings: all.flatMap(({ warnings = [] }) => warnings),
      unread: all.flatMap(({ unread = [] }) => unread),
      vouched: all.flatMap(({ vouched = [] }) => vouched),
      attachments: Object.assign({}, ...all.map(({ attachments }) => attachments)),
      hidden: Object.assign({}, ...all.map(({ hidden }) => hidden)),
    };
  };
}
