import type { Readable, Writable } from "node:stream";

/** All that a command knows of its process, so that a test can run one without starting another. */
export interface Io {
  stdin: Readable;
  stdout: Writable & { isTTY?: boolean };
  stderr: Writable & { isTTY?: boolean; columns?: number };
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** Aborts on SIGINT or SIGTERM. A command that asks for it takes over those signals, and must end by itself. */
  interruption(): AbortSignal;
  /** Default: 0. */
  setExitCode(code: number): void;
}
