import type { StepPolicy } from "@veto/core";
import type { Project } from "./project.ts";

/** What `veto init` makes of a project. Each `notes` becomes the comment above its section. */
export interface Proposal {
  /** Such as "npm and mocha". */
  found: string;
  bootstrap?: BootstrapProposal | undefined;
  steps: Record<string, StepProposal>;
  test: StepProposal;
  /** What the project has but does not run with its tests. Each is written as a comment until a trial shows it to pass. */
  offered?: Record<string, StepProposal>;
  /** Globs of generated files. They are written as a comment, since only a person may waive a file. */
  generated?: string[];
  /** The versions that the project names. They are written as a comment until a trial has found them. */
  toolchain?: Record<string, string>;
  hasToolchain?: boolean;
}

export interface BootstrapProposal {
  run: string;
  inputs?: string[] | undefined;
  notes?: string[];
}

export interface StepProposal {
  dir?: string;
  run: string;
  needs?: string[] | undefined;
  report?: StepPolicy["report"];
  select?: string | undefined;
  isolated?: boolean;
  files?: string[];
  notes?: string[];
}

/** Proposes nothing for a project that does not use the stack. */
export type Stack = (project: Project, env: NodeJS.ProcessEnv) => Promise<Proposal | undefined>;

/** As many as a policy may have. */
export const MAX_STEPS = 50;

/** Without its extension. Veto removes the file before each run. */
export const REPORT_NAME = "veto-report";

/** Each command has a new home folder, so what bootstrap downloads for the offline steps goes into the tree. */
export const DOWNLOADS = "$PWD/.veto-cache";
