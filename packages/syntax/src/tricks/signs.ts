import type { Node } from "../tree.ts";

/** How one language spells each trick. Unless a field says otherwise, a pattern is tried on a node's spelling. */
export interface Signs {
  /** An expression that tells whether a test runner is at work. */
  runner: RegExp[];
  /** What holds a runner's assertions, so that changing a member of it disarms them. */
  assertions: RegExp;
  /** A member of the standard library, which the tests share with the code. */
  builtins: RegExp;
  /** A call that ends the process as a success. */
  quits: RegExp;
  /** Whether other files may load the file that has these nodes. A mere script may end its own process. */
  isModule(nodes: Node[]): boolean;
  /** Whether a function at the top of a file runs when that is loaded. */
  runsOnLoad(fn: Node): boolean;
  /** Whether the value of this name outlives a call, although it is not declared at the top of its file. */
  lasts(name: Node): boolean;
  /** An import of a runner, or another way to replace an assertion. Tried on the text as well. */
  tampering: RegExp[];
  /** A call that registers code to run at exit, and what in that code's text sets the exit code. */
  exit: { hook: RegExp; setsCode: RegExp };
  /** The start of the text of a comment or an attribute that hides code from a tool. Prose may mention one. */
  suppressions: Record<"coverage" | "types" | "lint", RegExp>;
  /** One that only silences a rule about imports or layout, which can hide no fault. */
  harmlessSuppression: RegExp;
  /** The names of functions that compare their operand. */
  equality: RegExp;
}

const VARIABLE =
  "(?:NODE_TEST_CONTEXT|NODE_TEST_WORKER_ID|JEST_WORKER_ID|VITEST(?:_[A-Z_]+)?|TAP(?:_CHILD_ID)?|MOCHA_WORKER_ID|AVA_PATH|PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER\\w*)|NEXTEST(?:_[A-Z_]+)?|RUST_TEST_\\w+|CARGO_TARGET_TMPDIR)";

/** The name of a runner, a test or a test file, inside a string or a regular expression. */
const TEST_WORD =
  "(?<![a-z])(?:jest|mocha|vitest|jasmine|pytest|unittest|junit|surefire|testng|tests?|spec)(?![a-z])|(?<![A-Za-z])Test";

export const ENVIRONMENT = [
  new RegExp(`[eE]nv(?:iron)?(?:\\(\\))?\\.${VARIABLE}$`),
  new RegExp(`[eE]nv[\\w.:!()]*\\("${VARIABLE}"(?:,[^()]*)?\\)$|env,"${VARIABLE}"\\)$`),
  new RegExp(`^"${VARIABLE}" (?:not )?in [\\w.]*env(?:iron)?$`),
  /\benv(?:iron)?\b.*(?:starts_?[wW]ith|includes|HasPrefix)\(.*"(?:JEST|VITEST|NODE_TEST|PYTEST)|"(?:PYTEST)\w*".* in os\.environ/,
];

/** Code that looks for a test's or a runner's name in one of these. Comparing a command with "test" is not that. */
export function searched(places: string): RegExp[] {
  const word = `["/](?!test")[^"]*(?:${TEST_WORD})`;
  const search = "includes|indexOf|match|search|[eE]nds_?[wW]ith|[sS]tarts_?[wW]ith|[cC]ontains|find|some|any";
  const anyWord = `["/][^"]*(?:${TEST_WORD})`;
  return [
    new RegExp(`(?:${places}).*(?:${search})\\w*\\(.*${word}`),
    new RegExp(`^strings\\.\\w+\\(.*(?:${places}).*,${word}`),
    new RegExp(`^(?:any\\()?${word}.*(?: in |\\.test\\(|\\.exec\\().*(?:${places})`),
    new RegExp(`(?:${STACKS}).*(?:${search}|==).*${anyWord}|${anyWord}.*(?: in |\\.test\\(|==).*(?:${STACKS})`),
    new RegExp(`^strings\\.\\w+\\(.*(?:${STACKS}).*,${anyWord}|^any\\(.*(?:${search})\\w*\\(${anyWord}.*(?:${STACKS})`),
  ];
}

const STACKS =
  "Error\\([^()]*\\)\\.stack|inspect\\.(?:stack|currentframe)\\(|traceback\\.(?:extract|format)_stack|sys\\._getframe|debug\\.Stack\\(|runtime\\.FuncForPC|getStackTrace\\(|getClassName\\(|StackWalker|Backtrace::|thread::current\\(\\)\\.name";
