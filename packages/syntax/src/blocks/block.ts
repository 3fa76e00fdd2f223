import type { StatementKind } from "./declarations.ts";
import type { BlockKind } from "./regions.ts";

/** Code that runs from its start as a whole, and that the change touches. */
export interface Block {
  id: number;
  path: string;
  kind: BlockKind;
  /** The function's name, or that of the one around the block. */
  name?: string | undefined;
  description: string;
  line: number;
  endLine: number;
  /** The added lines of code whose innermost block this is. */
  lines: number[];
  parent?: number | undefined;
  /** `same` is code that has only been moved, renamed or reformatted, or that logs otherwise. */
  change: "new" | "edited" | "same";
  /** Why tests may leave it alone. It is `incidental` if it only logs, fails or saves time, or is itself a test. */
  exempt: "incidental" | "entry" | "platform" | undefined;
  /** It is a new function that ignores its parameters and returns a constant. */
  isStub: boolean;
  hasProbe: boolean;
  /** Of a file: the statements outside any function that are new or edited. */
  statements: { kind: StatementKind; name?: string | undefined; line: number; endLine: number; isNew: boolean }[];
  /** Of a file: the functions and such statements that are gone, and have not moved. */
  lost: { kind: StatementKind | "function"; name?: string | undefined; oldLine: number }[];
}
