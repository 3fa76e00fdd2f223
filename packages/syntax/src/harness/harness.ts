import type { Files, Readable } from "../source.ts";

/** Something in a file that has other jobs too. */
export interface Part {
  /** Matches the file's name. */
  files: RegExp;
  name: string;
  /** Takes the part from one version of the file. `before` is the base's version. */
  pick(text: string, before: string): unknown;
}

/** A runner, or another program that a step may run. */
export interface Tool {
  /** Matches a command that runs it. */
  runBy: RegExp;
  /** A runner's settings are also guarded wherever Veto cannot tell what a command runs. */
  isRunner: boolean;
  /** Globs of files that hold only its settings. */
  files: string[];
  parts: Part[];
}

/** A file that a change adds, edits or removes. */
export interface HarnessFile<Hunk = { removed: string[]; added: string[] }> {
  path: string;
  hasMoved: boolean;
  base: Files;
  head: Files;
  hunks(): Promise<Hunk[]>;
}

/** What steers how one language's code is tested. */
export interface Harness {
  tools: Tool[];
  /** Matches the name of a program that runs the script that it is given. */
  interpreters: RegExp;
  /** Matches a simple command that runs no other tool than those it names, or than its `scriptsCalledBy`. */
  plainCommands: RegExp;
  /** The scripts of the packages in these folders that a simple command may call. Some may not exist yet. */
  scriptsCalledBy(command: string, folders: string[], files: Readable): Promise<{ part: Part; commands: string[] }[]>;
  /** The texts of the settings by which these commands start further tools. `named` are the files that they name. */
  settingsReadBy(commands: string[], named: string[], files: Readable): Promise<string[]>;
  /** Whether an edit of a tool's file cannot steer it. */
  isHarmless(file: HarnessFile): Promise<boolean>;
  /** Why a runner loads this file although no test asks for it. */
  whyLoaded(file: HarnessFile, isSettings: (path: string) => boolean): Promise<string | undefined>;
}

export const ANY_COMMAND = /(?:)/;

/** For a language whose runners are steered by their settings alone. */
export function steeredBy(tools: Tool[], plainCommands: RegExp): Harness {
  return {
    tools,
    interpreters: /(?!)/,
    plainCommands,
    scriptsCalledBy: async () => [],
    settingsReadBy: async () => [],
    isHarmless: async () => false,
    whyLoaded: async () => undefined,
  };
}
