import type { Check, CheckRule, Need, Objection, ReasonCode, Rules } from "@veto/core";
import type { Overlay, Workspace } from "@veto/workspace";
import type { ChangedFiles } from "../changed-files.ts";
import type { Progress } from "../progress.ts";
import type { Change } from "../repository/change.ts";
import type { Runners } from "../shards/runners.ts";
import type { JudgedStep } from "../steps/judge.ts";
import type { TestSide } from "../test-side/test-side.ts";

export interface TaskContext {
  review: Progress;
  rules: Rules;
}

export interface DiffContext extends TaskContext {
  files: ChangedFiles;
}

export interface RepositoryContext extends TaskContext {
  change: Change;
  testSide: TestSide;
}

export interface SandboxContext extends RepositoryContext {
  workspace: Workspace;
  /** For runs that may go on side by side. */
  runners: Runners;
  /** Reads files from a ref of this or another repository. */
  overlayFrom(repo: string, ref: string, isWanted: (path: string) => boolean): Promise<Overlay>;
  /** The steps that have run on the change, and that later checks can build on. */
  judged: Map<string, JudgedStep>;
}

/** What a check is given, by what it needs. */
export interface Contexts {
  task: TaskContext;
  diff: DiffContext;
  repository: RepositoryContext;
  sandbox: SandboxContext;
}

export type Seen = Omit<Check, "name">;

export interface CheckDefinition<Needs extends Need> extends CheckRule {
  needs: Needs;
  /** For the table in docs/checks.md. */
  docs: { when: string; reasons: ReasonCode[] };
  run(context: Contexts[Needs], name: string): Seen | Promise<Seen>;
}

/** `otherwise` is the message of a check that has no objection. */
export function seen(objections: Objection[], otherwise = ""): Seen {
  return { message: objections.map(({ message }) => message).join(". ") || otherwise, objections };
}

export const passing = (message: string): Seen => seen([], message);
export const objecting = (code: ReasonCode, message: string): Seen => seen([{ code, message }]);
export const skipped = (message: string): Seen => ({ message, objections: [], skipped: true });
