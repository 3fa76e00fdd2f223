import type { Node, Tree } from "../../tree.ts";
import type { Dialect } from "../dialect.ts";
import type { Kind, Term } from "../term.ts";

/** What an expression stands for, once its variables are replaced by what they hold. */
export interface Value {
  /** Equal for two values that are made in the same way. */
  key: string;
  /** The latest statements that may have changed it. */
  steps: Step[];
  links: Link[];
  /** The key that it had before anything was written to it. */
  origin?: string;
  /** The number of a row, which counts only where it is used as an index. */
  position?: number;
  node?: Node;
  /** The content of a plain string. */
  text?: string;
  isText?: boolean;
  isPrimitive?: boolean;
  /** Whether a field that it lacks is known to be absent. */
  isRecord?: boolean;
  /** A statement that asserts, or that does not matter. It is no part of the function that holds it. */
  isAside?: boolean;
  rows?: Value[];
  fields?: Map<string, Value>;
  /** The key or keyword of a pair, whose value is its only operand. */
  label?: string;
  operator?: string;
  operands?: Value[];
  /** A call without the functions among its arguments. */
  head?: Value;
  closure?: Closure;
  module?: string;
  members?: Scope;
}

export interface Link {
  name: string;
  args?: Value[];
}

export interface Step {
  key: string;
  /** The key of this step and all earlier ones. */
  chain: string;
  node: Node;
  earlier: Step[];
}

export interface Closure {
  term: Term;
  context: Context;
  isCalled?: boolean;
  isActive?: boolean;
  isTest?: boolean;
}

export interface Scope {
  parent?: Scope;
  names: Map<string, Value>;
  isClass?: boolean;
}

/** Something that can keep an assertion from running, or from failing its test. */
export interface Guard {
  key: string;
  why: string;
}

export interface Frame {
  kind: "test" | "function" | "loop" | "turn" | "branch";
  parent?: Frame;
  guards: Guard[];
  returns: Value[];
  /** The last statement of a function. */
  tail?: Term;
  /** The statement before the current one. */
  previous?: Value;
}

export interface Claim {
  key: string;
  operator: string;
  strictness: number;
  /** What makes it stricter by being there, such as the type of an error. */
  details: string[];
  steps: Step[];
  /** False where source code could be written in the same way. */
  isCertain: boolean;
  /** The path of the function that asserts. */
  through?: string;
  /** The call that fails the test, where the claim is the condition around it. */
  written?: Node;
}

/** One assertion, as one test runs it. */
export interface Fact extends Claim {
  node: Node;
  /** The row, or the call of the helper, that leads to it. */
  via?: Node;
  test?: Declared;
  /** The function that holds it, if that was read with no caller. */
  owner?: Closure;
  guards: Guard[];
  isAwaited: boolean;
  isFloating: boolean;
}

/** A test or a suite. */
export interface Declared {
  title: string;
  isSuite: boolean;
  parent?: Declared;
  term: Term;
  /** The function that is its body. */
  body?: Term;
  skipped: boolean;
  only: boolean;
  isPlanned?: boolean;
  /** The key of each statement in it. */
  statements: Map<Node, string>;
}

export interface File {
  path: string;
  parsed: Tree;
  dialect: Dialect;
  hasMessageFirst: boolean;
  /** What each of its specifiers would be if the project had no aliases. */
  aliases: ReadonlyMap<string, string> | undefined;
  scope?: Scope;
  declared: Map<Node, Declared>;
  facts: Fact[];
  isTooComplex?: boolean;
}

/** What is done with the value of an expression. */
export type Use = "statement" | "awaited" | "returned" | "value" | "receiver";
export type Rule = (term: Term, context: Context, use: Use) => Value;

export interface Project {
  rules: Record<Kind, Rule>;
  /** The names at the top of a module, if it is one of the files. */
  namesIn(module: string): Map<string, Value> | undefined;
  renamed(module: string): string;
  depth: number;
}

/** The state of the walk of one file. */
export interface Walk {
  file: File;
  top: Frame;
  work: number;
  /** Until this much work is done, helpers are followed and tables are unrolled. */
  thoroughWork: number;
  /** Takes back assignments, so that one test does not see another's. */
  undo: (() => void)[];
  /** What each object has become by a write, under whatever name it is read. */
  written: Map<Value, Value>;
}

export interface Context {
  /** The functions within whose own walk, apart from any call, this lies. */
  forced?: Term[];
  project: Project;
  walk: Walk;
  /** The file of the code at hand, which may be a helper's. */
  file: File;
  scope: Scope;
  frame: Frame;
  test?: Declared;
  owner?: Closure;
  via?: Node;
  /** The key of the conditions around this code. */
  branch?: string;
  calls: number;
  /** What runs once the enclosing suite is declared. */
  later: Record<"hooks" | "tests" | "functions", (() => void)[]>;
}
