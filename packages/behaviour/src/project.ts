import type { Readable, Source } from "@veto/syntax";
import type { Dialect } from "./values/value.ts";

export const SIDES = ["base", "head"] as const;
export type Side = (typeof SIDES)[number];

/** Neighbouring lines that a change removes and adds. Lines count from 1. */
export interface Hunk {
  path: string;
  oldLine: number;
  newLine: number;
  context: string[];
  removed: string[];
  added: string[];
}

export interface ChangedFile {
  base: Source | undefined;
  head: Source | undefined;
  hunks: Hunk[];
}

/** The part of a change that is in one language, and the means to run it. */
export interface Project {
  dialect: Dialect;
  changed: ChangedFile[];
  /** The changed files that the program may read as data. */
  data: ChangedFile[];
  /** The files of the program that import a changed one, the nearest first. */
  callers: string[];
  /** The files that the changed ones import. */
  imported: string[];
  /** The files whose exports are those of a package. */
  entries: string[];
  /** `read` gets many files at the cost of one. */
  sides: Record<Side, Readable & { read(paths: string[]): Promise<Source[]> }>;
  /** Where commands see the tree. */
  root: string;
  /** Runs a command in the sandbox, on the change's tree with these files added. Gives the texts of `FOLDER/*.out`. */
  run(command: string, files: Map<string, string>): Promise<string[]>;
}

/** Some edits that may be the cause of a difference. */
export interface Suspect {
  /** The change's files once they are undone. Null for one that is then gone. */
  texts: Map<string, string | null>;
  /** They alter the result of a call that a test makes. */
  isCalled: boolean;
}

/** What only the project's own tests can say. */
export interface Tests {
  /** Whether the change turns a failing test of the base green. */
  hasFixed: boolean;
  /** Those whose undoing a new or newly green test notices. */
  pinned(suspects: Suspect[]): Promise<Set<Suspect>>;
  isFixture(path: string): boolean;
}

export const pathOf = ({ base, head }: ChangedFile): string => head?.path ?? base?.path ?? "";
