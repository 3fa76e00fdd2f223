/** What init knows of one test runner for Node. */
export interface Runner {
  name: string;
  /** Matches the name of its program. */
  program: RegExp;
  /** A word after the program that is not a test file. */
  verb?: string;
  /** Without its verb, the program does something else. */
  needsVerb?: boolean;
  format: "junit" | "tap" | "jest";
  /** Flags that would fight the report: other reporters, stopping at the first failure, watching. */
  unwanted?: { valued?: RegExp; bare?: RegExp };
  /** Of the report's file. Absent for a runner that reports on standard output. */
  extension?: string;
  /** The flags that turn the report on. */
  flags(file: string): string;
  /** Its flags count only before the test files, so a script gets them through NODE_OPTIONS. */
  flagsComeFirst?: boolean;
  /** The flags of a run of some files. Absent if it cannot be given files. */
  selecting?: string;
  /** It gives each test file a process or a module registry of its own, unless a flag or a setting matches `unless`. */
  isolates?: { unless?: RegExp; settings?: string[] } | undefined;
  /** The flag that turns its coverage off, and what in its settings turns that on, or may make it fail a run. */
  coverage?: { off: string; isOn: RegExp; mayHaveFloor: RegExp; settings: string[] };
  /** For a comment above its step. */
  note?: string;
  /** The flag with which it passes in a workspace whose tests have all been left out, since their results are reused. */
  mayFindNone?: string;
  /** A command that its output goes through, so that a test has the same name whichever files run. */
  filter?: string;
  /** The names that it takes for tests unasked, so that a project's first such file counts too. */
  files?: string[];
}
