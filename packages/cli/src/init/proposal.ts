/** What `veto init` makes of a project. Each `notes` becomes the comment above its section. */
export interface Proposal {
  /** Such as "npm and mocha". */
  found: string;
  bootstrap: BootstrapProposal | undefined;
  test: TestProposal;
}

export interface BootstrapProposal {
  run: string;
  inputs?: string[];
  notes: string[];
}

export interface TestProposal {
  /** Each runs only if the one before it passed. */
  commands: string[];
  report?: { format: "junit" | "tap"; path?: string };
  notes: string[];
}

/** Without its extension. Veto removes the file before each run. */
export const REPORT_NAME = "veto-report";
