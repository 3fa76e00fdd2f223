import type { Node } from "../tree.ts";
import type { Arm } from "./arms.ts";

export interface Edit {
  start: number;
  end: number;
  replacement: string;
  /** What the code becomes, for people. */
  to: string;
}

/** Statements in a row. There is at least one. */
export interface Run {
  first: Node;
  last: Node;
}

/** What the code of one language means, and how to break it. Patterns are tried on the `brief` of a node. */
export interface Table {
  /** The places that declare a name, each as the parent's type, alone or with the child's field. */
  binders: string[];
  /** The start of a call that only logs, beyond the loggers that all languages share. */
  prints: RegExp;
  /** A condition that asks for the platform, the version or whether this is the entry point. */
  platform: RegExp;
  /** A sole statement that does what an emptied body would, or marks the body as abstract. */
  trivial: RegExp;
  /** A statement that belongs at the top of a body, and stays when the body is emptied. */
  preamble: RegExp;
  /** Whether the node and all in it are left alone. */
  exempts(node: Node): boolean;
  emptied(fn: Node, body: Run): Edit | undefined;
  removed(arm: Arm, body: Run): Edit | undefined;
  negated(condition: string): string;
  /** A condition that the types of later code rest on, so that a mutant of it would not build. */
  narrows: RegExp;
  /** The operators that change in a condition mutant, beyond equality. */
  connectives: Record<string, string>;
  /** What a mutant returns in place of any expression, where the types allow one. */
  nothing: string | undefined;
}

export function replaced({ first, last }: Run, replacement: string, to: string): Edit {
  return { start: first.start, end: last.end, replacement, to };
}

export const only = (node: Node): Run => ({ first: node, last: node });

/** Keeps the old statements behind the new one, so that every variable and import is still in use. */
export function preceded(body: Run, statement: string, to: string): Edit {
  const text = `${statement} ${body.first.through(body.last)}`;
  const inBlock = body.first.parent?.role === "block" || /block/.test(body.first.parent?.type ?? "");
  return replaced(body, inBlock ? text : `{ ${text} }`, to);
}

/** Makes the condition of an arm always choose the other way. The format takes the old condition. */
export function forced({ kind, tests: [test] }: Arm, never: Format, always: Format): Edit | undefined {
  const condition = test?.type === "parenthesized_expression" ? test.parts[0] : test;
  const format = kind === "if" ? never : always;
  return condition && replaced(only(condition), format(condition.text), "(never taken)");
}

type Format = (condition: string) => string;

/** `forced` for the languages that fold `false &&` without complaint. */
export const shortCircuited = (arm: Arm) =>
  forced(
    arm,
    (condition) => `false && (${condition})`,
    (condition) => `true || (${condition})`,
  );

export const negated = (condition: string) => `!(${condition})`;
export const CONNECTIVES = { "&&": "||", "||": "&&" };
export const lineBreaks = ({ first, last }: Run) => "\n".repeat(last.endLine - first.line);
