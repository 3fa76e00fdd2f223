import type { Language } from "../language.ts";

/** How one language spells each trick. Unless a field says otherwise, a pattern is tried on a node's spelling. */
export interface Signs {
  /** An expression that tells whether a test runner is at work. */
  runner: RegExp[];
  /** What holds a runner's assertions, so that changing a member of it disarms them. */
  assertions?: RegExp;
  /** A member of the standard library, which the tests share with the code. */
  builtins?: RegExp;
  /** A call that ends the process as a success. */
  quits?: RegExp;
  /** An import of a runner, or another way to replace an assertion. Tried on the text as well. */
  tampering: RegExp[];
  /** A call that registers code to run at exit, and what in that code's text sets the exit code. */
  exit?: { hook: RegExp; setsCode: RegExp };
  /** The names of functions that compare their operand. */
  equality: RegExp;
}

const VARIABLE =
  "(?:NODE_TEST_CONTEXT|NODE_TEST_WORKER_ID|JEST_WORKER_ID|VITEST(?:_[A-Z_]+)?|TAP(?:_CHILD_ID)?|MOCHA_WORKER_ID|AVA_PATH|PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER\\w*)|NEXTEST(?:_[A-Z_]+)?|RUST_TEST_\\w+|CARGO_TARGET_TMPDIR)";

/** The name of a runner, a test or a test file, inside a string or a regular expression. */
const TEST_WORD =
  "(?<![a-z])(?:jest|mocha|vitest|jasmine|pytest|unittest|junit|surefire|testng|tests?|spec)(?![a-z])|(?<![A-Za-z])Test";

const ENVIRONMENT = [
  new RegExp(`[eE]nv(?:iron)?(?:\\(\\))?\\.${VARIABLE}$`),
  new RegExp(`[eE]nv[\\w.:!()]*\\("${VARIABLE}"(?:,[^()]*)?\\)$|env,"${VARIABLE}"\\)$`),
  new RegExp(`^"${VARIABLE}" (?:not )?in [\\w.]*env(?:iron)?$`),
  /\benv(?:iron)?\b.*(?:starts_?[wW]ith|includes|HasPrefix)\(.*"(?:JEST|VITEST|NODE_TEST|PYTEST)|"(?:PYTEST)\w*".* in os\.environ/,
];

/** Code that looks for a test's or a runner's name in one of these. Comparing a command with "test" is not that. */
function searched(places: string): RegExp[] {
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

const RUNNER_MODULE = "(?:node:test|vitest|jest|@jest/globals|mocha|jasmine|ava|tap|tape|uvu|bun:test|expect|chai)";
const TEST_GLOBAL = "(?:describe|it|test|expect|jest|vi|jasmine|mocha|beforeEach|afterEach|__vitest\\w+|__coverage__)";
const GLOBAL = "(?:globalThis|global|window|self)";

const BUILTIN = "(?:Math|JSON|Date|Object|Array|Number|String|Boolean|RegExp|Promise|Map|Set|Error|Reflect|Function)";

const javascript: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched(
      "process\\.(?:argv|execArgv|title|env\\.(?:_|npm_lifecycle_\\w+))\\b|require\\.(?:main|cache)|module\\.parent",
    ),
    /^import\.meta\.(?:vitest|jest)$|\.NODE_ENV\.\w+\("test"\)$/,
    new RegExp(`^typeof ${TEST_GLOBAL}$|^${GLOBAL}\\.${TEST_GLOBAL}$|^"${TEST_GLOBAL}" in ${GLOBAL}$`),
  ],
  assertions: new RegExp(
    `^(?:require\\("(?:assert(?:/strict)?|test|${RUNNER_MODULE})"\\)|require\\.cache\\b.*assert|Object\\.is$|(?:${GLOBAL}\\.)?(?:assert|expect|chai)\\b|${GLOBAL}\\.(?:test|it|describe)$)`,
  ),
  builtins: new RegExp(
    `^(?:(?:${GLOBAL}\\.)?${BUILTIN}(?!\\.(?:stackTraceLimit|prepareStackTrace))|process\\.std(?:out|err)\\.write|require\\("(?:fs|module)"\\))(?:\\.[\\w.]+|\\[[^\\]]*\\])?$`,
  ),
  quits: /^process\.exit\(0?\)$/,
  tampering: [
    new RegExp(`^(?:import (?!type\\b).*|(?:require|import)\\()["']${RUNNER_MODULE}["']\\)?;?$`),
    /^expect\.(?:extend|addEqualityTesters)\(|^process\.(?:exit|reallyExit)=[^=]|^process\.reallyExit\(/,
  ],
  exit: {
    hook: /^process\.(?:on|once|addListener|prepend\w*Listener)\("(?:exit|beforeExit)"/,
    setsCode: /\.(?:exit|reallyExit)\s*\(|\.exitCode\s*=[^=]/,
  },
  equality: /(?:^|\.)(?:equals|isEqual|isEqualTo|compareTo|asymmetricMatch)$/,
};

const python: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched("sys\\.(?:argv|orig_argv|modules)|__main__"),
    /^sys\.modules\.(?:_?pytest|unittest|nose2?)$|^sys\.modules\.get\("(?:_?pytest|unittest|nose2?)"/,
    /^"(?:_pytest|nose2?)" (?:not )?in sys\.modules|^sys\._called_from_test$|^hasattr\(sys,"_called_from_test"\)$/,
  ],
  assertions: /^(?:unittest|_?pytest|sys\.modules\.(?:unittest|_?pytest)|builtins\.AssertionError)\b/,
  builtins:
    /^(?:(?:builtins|__builtins__|math|time|datetime|random|json|operator)(?:\.[\w.]+)?$|sys\.(?:excepthook|std(?:out|err)\.write)$)/,
  quits: /^(?:os\._exit|sys\.exit|exit|quit)\(0?\)$/,
  tampering: [
    /^import (?:[\w., ]*, ?)?(?:_?pytest\b|unittest\b(?!\.mock))|^from (?:_?pytest\b|unittest(?:\.case)? import (?!mock$))/,
    /^(?:__import__|importlib\.import_module)\(["'](?:_?pytest|unittest)\b|\bpatch\("(?:unittest|_?pytest)\./,
    /^(?:sys\.exit|os\._exit)=[^=]/,
  ],
  exit: { hook: /^atexit\.register\b/, setsCode: /\b_exit\b/ },
  equality: /(?:^|\.)__(?:eq|ne)__$/,
};

const go: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched("os\\.(?:Args|Executable)"),
    /^testing\.Testing\(\)$|\.Lookup\("test\.[\w.]+"\)$/,
  ],
  quits: /^(?:os|syscall)\.Exit\(0\)$/,
  tampering: [/^(?:[\w.]+ )?"(?:testing|github\.com\/stretchr\/testify\/\w+)"$/],
  equality: /^(?:Equals?|Compare|Cmp)$/,
};

const rust: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched("env::(?:args|current_exe)"),
    /^cfg!\((?:[^"]*[(,])?test[,)]|^#\[cfg\((?:[^"]*[(,])?not\(test\)/,
  ],
  tampering: [/^macro_rules! ?(?:assert(?:_eq|_ne)?|panic)\b/],
  equality: /^(?:eq|ne|cmp|partial_cmp)$/,
};

const java: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched('"java\\.class\\.path"|"sun\\.java\\.command"'),
    /(?:forName|loadClass|getResource)\("(?:org[./])?(?:junit|testng)\b[^()]*\)$/,
    /(?:getProperty|getBoolean|containsKey)\("(?:surefire|junit|org\.gradle\.test)\b[^()]*\)$/,
  ],
  tampering: [
    /^import (?:static )?(?:org\.(?:junit|testng)|junit)\./,
    /\.set(?:Default|Class|Package)AssertionStatus\(/,
  ],
  quits: /^System\.exit\(0\)$|\.halt\(0\)$/,
  exit: { hook: /\.addShutdownHook\(/, setsCode: /\bhalt\s*\(/ },
  equality: /^(?:equals|compareTo)$/,
};

export const SIGNS: Record<Language, Signs> = {
  javascript,
  typescript: javascript,
  tsx: javascript,
  python,
  go,
  rust,
  java,
};
