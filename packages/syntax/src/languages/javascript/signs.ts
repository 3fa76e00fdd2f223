import { ENVIRONMENT, type Signs, searched } from "../../tricks/signs.ts";

const RUNNER_MODULE = "(?:node:test|vitest|jest|@jest/globals|mocha|jasmine|ava|tap|tape|uvu|bun:test|expect|chai)";
const TEST_GLOBAL = "(?:describe|it|test|expect|jest|vi|jasmine|mocha|beforeEach|afterEach|__vitest\\w+|__coverage__)";
const GLOBAL = "(?:globalThis|global|window|self)";

const BUILTIN = "(?:Math|JSON|Date|Object|Array|Number|String|Boolean|RegExp|Promise|Map|Set|Error|Reflect|Function)";

export const signs: Signs = {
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
  isModule: (nodes) =>
    nodes.some((node) => node.type === "export_statement" || /^(module\.)?exports\b[\w.]* ?=[^=]/.test(node.brief)),
  runsOnLoad: ({ parent }) =>
    /^(setTimeout|setImmediate|queueMicrotask|process\.nextTick)\(/.test(parent?.parent?.brief ?? ""),
  lasts: () => false,
  tampering: [
    new RegExp(`^(?:import (?!type\\b).*|(?:require|import)\\()["']${RUNNER_MODULE}["']\\)?;?$`),
    /^expect\.(?:extend|addEqualityTesters)\(|^process\.(?:exit|reallyExit)=[^=]|^process\.reallyExit\(/,
  ],
  exit: {
    hook: /^process\.(?:on|once|addListener|prepend\w*Listener)\("(?:exit|beforeExit)"/,
    setsCode: /\.(?:exit|reallyExit)\s*\(|\.exitCode\s*=[^=]/,
  },
  suppressions: {
    coverage: /^((istanbul|c8|v8) ignore (?!stop)\w+|node:coverage (ignore|disable)|Stryker disable)/i,
    types: /^(@ts-(ignore|nocheck|expect-error)|\$Flow(FixMe|Ignore|ExpectedError)|@noflow)/,
    lint: /^((es|ox)lint-disable[\w-]*|eslint [\w@/-]+: ?["']?(off|0)|biome-ignore(?!-end)|deno-lint-ignore|tslint:disable|jshint ignore)/,
  },
  harmlessSuppression: /^eslint-disable(-next)?-line (max-len|import\/order)\s*(--.*|\*\/)?$/,
  equality: /(?:^|\.)(?:equals|isEqual|isEqualTo|compareTo|asymmetricMatch)$/,
};
