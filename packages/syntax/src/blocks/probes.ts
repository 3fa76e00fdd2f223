import type { Edit } from "../edit.ts";
import type { Arm } from "../mutants/arms.ts";
import type { Node, Tree } from "../tree.ts";

/** Code that runs from its start as a whole. */
export interface Body {
  /** What it belongs to: a function, a loop, the head of an arm, or the root. */
  head: Node;
  /** The first statement that a probe may precede, or the expression that is the whole body. */
  first: Node;
  arm: Arm | undefined;
}

export interface Probe {
  id: number;
  /** The id of the file's own block, by which to name a helper. */
  fileId: number;
  /** The path of the file to which each probe appends its id and a line end, once in each process. */
  log: string;
}

/** What to write before a piece of code and after it. */
export interface Wrapping {
  node: Node;
  before: string;
  after: string;
}

/** How a language tells that a block has run. A probe changes no result, and must pass the compiler's checks. */
export interface Probes {
  /** Undefined where no probe can stand. */
  around(body: Body, probe: Probe): Wrapping | undefined;
  /** What the probes of a file need besides. */
  support(tree: Tree, probe: Probe): Edit[];
  /** Whether that support also reports the file's own id, when the file is loaded. */
  reportsLoading: boolean;
}

/** For the languages with braces: a statement before the first one, with braces around the two if there are none. */
export function beforeStatement(first: Node, statement: string): Wrapping {
  const { role, type } = first.parent ?? first;
  const isInList = (role === "block" && type !== "else_clause") || (role === "case" && !/_(rule|arm)$/.test(type));
  return isInList
    ? { node: first, before: `${statement} `, after: "" }
    : { node: first, before: `{ ${statement} `, after: " }" };
}

export const inserted = (at: number, text: string): Edit => ({ start: at, end: at, text });
