import type { Node, Tree } from "../tree.ts";
import type { Term } from "./term.ts";

/** What an equality also demands. An assertion answers for another if it has all of the other's bits. */
export const SAME_TYPE = 1;
const SAME_SHAPE = 2;
export const SAME_OBJECT = 4;
export const DEEP = SAME_TYPE | SAME_SHAPE;
export const EXACT = DEEP | SAME_OBJECT;

/** What an assertion function claims, how many of its arguments are no message, and how strictly (by default as `==`). */
export type Matcher = [operator: string, arity: number, strictness?: number];

/** A key of `table` is a list of names. */
export const matchers = (table: Record<string, Matcher>): Map<string, Matcher> =>
  new Map(Object.entries(table).flatMap(([names, matcher]) => names.split(" ").map((name) => [name, matcher])));

/**
 * How a language writes its tests. Unless it says otherwise, a pattern is tried on a path: the names of an
 * expression with its imports and aliases resolved and its arguments left out, such as `expect().not.toBe()`. The
 * context that a runner hands to a test is `t`, and a computed value is `?`.
 */
export interface Dialect {
  lower(root: Node): Term;
  /** The specifiers that a node imports. */
  importsAt(node: Node): string[];
  /** Types of nodes that are string literals. */
  strings: RegExp;
  /** Specifiers of test runners and assertion libraries. */
  runners: RegExp;
  /** The start of the text of a call that reads the clock or a random source. */
  chance: RegExp;
  /** One name for a module, however it is spelled. The empty name stands for the global scope. */
  moduleOf(specifier: string, importer: string): string;
  /** The names under which a file is imported, the longest first. */
  namesOf(path: string): string[];

  /** Names of functions that are tests, and paths of the marks that make them so. */
  testNames: RegExp;
  testMarks: RegExp;
  /** Names of the classes with no base that a runner collects. Undefined if it collects any. */
  suiteNames: RegExp | undefined;
  /** Calls that declare a test or a suite. */
  testCalls: RegExp;
  /** Calls, marks and names of functions that run around tests. */
  hooks: RegExp;
  /** Marks and calls that switch a test off or excuse its failure. */
  skips: RegExp;
  /** Calls and names of definitions that change how tests are run, so that a failure may not count. */
  settings: RegExp;
  /** Marks that leave a test as it is. Any other mark may replace it. */
  plainMarks: RegExp;
  mocks: RegExp;
  /** Calls that write to their first argument. */
  writes: RegExp;
  /** Calls that give the rows of their first argument or their receiver. */
  sameRows: RegExp;
  /** Calls that do not bear on what a test shows. */
  noise: RegExp;

  /** Calls whose last name is the matcher. */
  assertions: RegExp;
  /** Names that start a chain of matchers, and the names in such a chain that say nothing. */
  subjects: RegExp;
  fillers: RegExp;
  /** Names in a chain that are a check by themselves. */
  checks: RegExp;
  /** By path, or else by the last name. */
  matchers: Map<string, Matcher>;
  /** Calls in a test that may assert, though their code is elsewhere. */
  helpers: RegExp;
  /** Whether a method is in scope by its bare name. */
  hasImplicitThis: boolean;
  hasMessageFirst(file: Tree): boolean;
}
