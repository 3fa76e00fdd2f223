import { posix } from "node:path";
import { DEEP, type Dialect, EXACT, matchers, SAME_TYPE } from "../../tests/dialect.ts";
import {
  arms,
  assignment,
  leaf,
  loopOver,
  lowering,
  nothing,
  number,
  type Term,
  term,
  unescaped,
  update,
} from "../../tests/term.ts";
import { child, field, fields, NEVER, type Node, named, textAt } from "../../tree.ts";

const contentOf = (node: Node): string => unescaped(node.text.slice(1, -1));
const keyOf = (node: Node | undefined): string => (node?.type === "string" ? contentOf(node) : (node?.text ?? ""));
const isPlainString = (node: Node): boolean => /string$/.test(node.type) && !child(node, "template_substitution");
const LOADERS = /^(require(\.resolve)?|import|(jest|vi)\.(\w*[mM]ock|(require|import)Actual))$/;

/** The string in which an import, an export, `require` or a mock names a module. */
export function specifierAt(node: Node): Node | undefined {
  const isLoader = node.type === "call_expression" && LOADERS.test(textAt(node, "function"));
  const found = isLoader ? named(field(node, "arguments"))[0] : field(node, "source");
  return found && isPlainString(found) ? found : undefined;
}

function imports(node: Node): Term {
  const required = child(node, "import_require_clause");
  const source = specifierAt(required ?? node);
  if (!source) return nothing(node);
  const module = leaf("module", node, contentOf(source));
  const bind = (name: Node, value: Term): Term => term("declare", node, [leaf("name", name), value]);
  const bindings = named(required ?? child(node, "import_clause")).flatMap((clause) => {
    if (clause.type === "identifier") return [bind(clause, module)];
    if (clause.type === "string") return [];
    return named(clause).map((item) => {
      const name = textAt(item, "name") || "default";
      return bind(field(item, "alias") ?? field(item, "name") ?? item, term("member", item, [module], name));
    });
  });
  return term("group", node, bindings);
}

function call(node: Node): Term {
  const specifier = /^(require|import)$/.test(textAt(node, "function")) && specifierAt(node);
  if (specifier) return leaf("module", node, contentOf(specifier));
  const list = field(node, "arguments");
  if (textAt(node, "function") === "String.raw" && list && isPlainString(list))
    return leaf("string", node, list.text.slice(1, -1).replaceAll("\r\n", "\n"));
  const callee = at(node, node.type === "new_expression" ? "constructor" : "function");
  return term("call", node, [callee, ...(list?.type === "template_string" ? [taggedTable(list)] : all(list))]);
}

/** The table of test.each`a | b …`, whose first line names the columns. */
function taggedTable(node: Node): Term {
  const columns = /^`\s*(\w+(?: *\| *\w+)*)\s*\$\{/.exec(node.text)?.[1]?.split(/ *\| */);
  if (!columns) return lower(node);
  const rows: Term[] = [];
  for (const [index, cell] of node.children.filter(({ type }) => type === "template_substitution").entries()) {
    if (index % columns.length === 0) rows.push(term("record", cell));
    rows.at(-1)?.parts.push(term("pair", cell, [lower(cell)], columns[index % columns.length]));
  }
  return term("list", node, rows);
}

function callable(node: Node, name = ""): Term {
  const single = field(node, "parameter");
  const parameters = term("list", node, single ? [lower(single)] : all(field(node, "parameters")));
  const body = at(node, "body");
  const returned = body.kind === "block" ? body : term("block", body.node, [term("exit", body.node, [body], "return")]);
  return term("function", node, [parameters, returned], name);
}

function assigns(node: Node): Term {
  const exported = /^(?:module\.)?(exports(?:\.\w+)?)$/.exec(textAt(node, "left"))?.[1];
  if (exported) return term("declare", node, [leaf("name", node, exported), at(node, "right")]);
  return assignment("assign", node, at(node, "left"), at(node, "right"));
}

const withDefault = (node: Node, pattern: Term, value: string): Term =>
  field(node, value) ? term("operation", node, [pattern, at(node, value)], "default") : pattern;
const headOf = (node: Node): Term[] => named(node).flatMap((part) => (part.field === "body" ? [] : lower(part)));

const { lower, at, all } = lowering({
  "type_annotation type_arguments type_parameters type_alias_declaration interface_declaration": "ignore",
  "empty_statement hash_bang_line ambient_declaration function_signature accessibility_modifier": "ignore",
  "expression_statement parenthesized_expression non_null_expression as_expression satisfies_expression": "unwrap",
  "type_assertion else_clause finally_clause template_substitution": "unwrap",
  "identifier shorthand_property_identifier_pattern this": "name",
  "program lexical_declaration variable_declaration sequence_expression": "group",
  "statement_block class_body": "block",
  "array array_pattern": "list",
  "object object_pattern": (node) => {
    const pairs = named(node).map((item) => {
      const name = item.type === "object_assignment_pattern" ? textAt(item, "left") : item.text;
      if (item.type === "method_definition") return term("pair", item, [callable(item)], keyOf(field(item, "name")));
      return /^(shorthand|object_assignment)/.test(item.type) ? term("pair", item, [lower(item)], name) : lower(item);
    });
    return term("record", node, pairs);
  },
  shorthand_property_identifier: "name",
  await_expression: "await",
  number: (node) => number(node),
  "string template_string": (node) =>
    isPlainString(node) ? leaf("string", node, contentOf(node)) : term("operation", node, all(node), "template"),
  regex: (node) => leaf("literal", node),
  jsx_text: (node) => (node.text.trim() ? leaf("string", node, node.text.trim().replace(/\s+/g, " ")) : nothing(node)),
  "pair pair_pattern": (node) =>
    field(node, "key")?.type === "computed_property_name"
      ? undefined
      : term("pair", node, [at(node, "value")], keyOf(field(node, "key"))),
  "assignment_pattern object_assignment_pattern": (node) => withDefault(node, at(node, "left"), "right"),
  "required_parameter optional_parameter": (node) => withDefault(node, at(node, "pattern"), "value"),
  member_expression: (node) => {
    const [object, property] = [textAt(node, "object"), textAt(node, "property")];
    if (object === "Number" && /^(isNaN|isFinite|parseInt|parseFloat|NaN)$/.test(property))
      return leaf("name", node, property);
    return object === "this"
      ? leaf("name", node, `this.${property}`)
      : term("member", node, [at(node, "object")], property);
  },
  subscript_expression: (node) => term("index", node, [at(node, "object"), at(node, "index")]),
  "call_expression new_expression": call,
  "arrow_function function_expression generator_function": (node) => callable(node),
  "function_declaration generator_function_declaration method_definition": (node) =>
    callable(node, textAt(node, "name")),
  class_declaration: (node) =>
    term(
      "class",
      node,
      [term("list", node, all(child(node, "class_heritage"))), at(node, "body")],
      textAt(node, "name"),
    ),
  import_statement: imports,
  export_statement: (node) =>
    field(node, "value")
      ? term("declare", node, [leaf("name", node, "exports"), at(node, "value")])
      : at(node, "declaration"),
  variable_declarator: (node) => term("declare", node, [at(node, "name"), at(node, "value")]),
  "assignment_expression augmented_assignment_expression": assigns,
  "if_statement ternary_expression": (node) =>
    term("if", node, [at(node, "condition"), at(node, "consequence"), at(node, "alternative")]),
  switch_statement: (node) =>
    arms(
      node,
      at(node, "value"),
      named(field(node, "body")).map((arm) => [[at(arm, "value")], term("block", arm, fields(arm, "body").map(lower))]),
    ),
  for_in_statement: (node) => {
    const iterable = at(node, "right");
    const keys = textAt(node, "operator") === "in" && term("operation", node, [iterable], "keys");
    return term("each", node, [at(node, "left"), keys || iterable, at(node, "body")]);
  },
  "for_statement while_statement do_statement": (node) => loopOver(node, headOf(node), at(node, "body")),
  update_expression: (node) => update(node, at(node, "argument")),
  unary_expression: (node) =>
    textAt(node, "operator") === "void" && field(node, "argument")?.type === "call_expression"
      ? term("group", node, all(node))
      : textAt(node, "operator") === "delete"
        ? term("assign", node, [at(node, "argument"), leaf("literal", node, "undefined")])
        : undefined,
  try_statement: (node) => {
    const handler = field(node, "handler");
    const handlers = handler
      ? [term("list", handler, [at(handler, "parameter"), nothing(node), at(handler, "body")])]
      : [];
    return term("try", node, [at(node, "body"), at(node, "finalizer"), ...handlers]);
  },
  "return_statement throw_statement break_statement continue_statement": (node) =>
    term("exit", node, all(node), node.type.replace("_statement", "")),
});

const ROOTS: [RegExp, string][] = [
  [/^(vitest|@jest\/globals|chai|mocha|uvu|bun:test|@playwright\/test)$/, ""],
  [/^(node:test|tape|ava)$/, "test"],
  [/^tap$/, "t"],
  [/^(node:)?assert\/strict$/, "assert.strict"],
  [/^(uvu\/assert|power-assert)$/, "assert"],
];
const nameOf = (path: string): string => `./${path}`.replace(/\.[cm]?[jt]sx?$/, "").replace(/\/(index|\.)?\/?$/, "");

export const dialect: Dialect = {
  lower,
  importsAt(node) {
    const specifier = specifierAt(node);
    return specifier ? [contentOf(specifier)] : [];
  },
  strings: /^(template_)?string$/,
  runners:
    /^((node:)?assert|node:test|vitest|@jest\/globals|expect|chai(-[\w-]+)?|mocha|ava|tape?|uvu|should|power-assert|bun:test|@playwright\/test)(\/|$)/,
  chance:
    /^(Date\.now|new Date(?=\(\)|$)|performance\.now|process\.(hrtime|uptime)|Temporal\.Now|DateTime\.(now|local(?=\(\)))|(moment|dayjs)(?=\(\))|Math\.random|(\w+\.)?(random(UUID|Int|Bytes|Fill\w*)?|getRandomValues|shuffle|sample)(?=\()|uuid(\.?v[147])?(?=\()|nanoid(?=\()|faker\.\w+)/,
  moduleOf: (specifier, importer) =>
    specifier.startsWith(".")
      ? `${nameOf(posix.join(posix.dirname(importer), specifier))}/`
      : (ROOTS.find(([pattern]) => pattern.test(specifier))?.[1] ?? specifier.replace(/^node:/, "")),
  namesOf: (path) => [`${nameOf(path)}/`],

  testNames: NEVER,
  testMarks: NEVER,
  testCalls:
    /^(?:(?:t|test)\.)?(?:[fx]?(?:it|test|describe)|suite(?:\(\))?|x?context|x?specify|t(?=\.(?:skip|todo|only)))(?:\.(?:skip|todo|only|fail(?:s|ing)?|fixme|concurrent|serial|sequential|cb)|\.(?:each|for|skipIf|runIf|extend)\(\))*\(\)$/,
  hooks: /^((t|test|suite\(\))\.)?((before|after)(Each|All|\.each|\.always)?|setup|teardown)\(\)$/,
  skips: /^((t|this|test)\.(skip|todo|fixme)|pending|process\.exit)\(\)$/,
  settings:
    /^(jest\.retryTimes|this\.retries|process\.(on|once|removeAllListeners|setUncaughtExceptionCaptureCallback))\(\)$/,
  plainMarks: NEVER,
  writes: /^(Object|Reflect)\.(assign|set|de(fine|lete)Propert(y|ies)|setPrototypeOf)\(\)$/,
  mocks:
    /^((t|test)\.)?mock\.(method|getter|setter|module|property|timers\.enable)\(|^(jest|vi)\.(mock|doMock|unstable_mockModule|setMock|spyOn|replaceProperty|stubGlobal|useFakeTimers)\(|\.stub\(\)$|^sinon\.replace\(|^(?!(jest|vi)\.fn\().*\.mock(Implementation|ReturnValue|Re(solved|jected)Value)(Once)?\(|^(nock|proxyquire|esmock|td\.replace|t\.mock(Require|Import)|expect\.(extend|addEqualityTesters))\(/,
  sameRows: /^Object\.freeze\(\)$|^Array\.from\(\)$/,
  noise:
    /^(console\.\w+|t|t\.(end|plan|comment|diagnostic|log|timeout|setTimeout)|this\.(timeout|slow)|\w+\.run|expect\.(assertions|hasAssertions))\(\)$/,

  assertions:
    /^(t\.|test\.)?assert(\.strict)?(\.\w+)?\(\)|^sinon\.assert\.\w+\(\)$|^fail\(\)$|^t\.(?!(end|plan|comment|diagnostic|log|timeout\w*|setTimeout|teardown|test|skip|todo|only|before\w*|after\w*|mock\w*|on\w*|expect|testdir|capture\w*|intercept|runOnly|waitFor)\()\w+\(\)$/,
  subjects: /^(expect|expectTypeOf|should)$/,
  fillers: /^(to|be|been|is|that|which|and|has|have|with|at|of|does|soft)$/,
  checks: NEVER,
  matchers: matchers({
    "assert ok strict truthy toBeTruthy true isOk": ["ok", 1],
    "notOk falsy toBeFalsy false isNotOk": ["!", 1],
    "t.true isTrue expect.true": ["=== true", 1],
    "t.false isFalse expect.false": ["=== false", 1],
    "toBeNull isNull null": ["=== null", 1],
    "toBeUndefined isUndefined undefined": ["=== undefined", 1],
    "toBeDefined isDefined": ["!== undefined", 1],
    "toHaveLength lengthOf length": ["length", 2],
    "toBeInstanceOf instanceOf instanceof": ["instanceof", 2],
    "toBeGreaterThan above greaterThan gt isAbove": [">", 2],
    "toBeGreaterThanOrEqual least gte isAtLeast": [">=", 2],
    "toBeLessThan below lessThan lt isBelow": ["<", 2],
    "toBeLessThanOrEqual most lte isAtMost": ["<=", 2],
    "toContain include includes contain contains": ["include", 2],
    "assert.equal t.assert.equal looseEqual": ["==", 2],
    "assert.deepEqual t.assert.deepEqual same deepLooseEqual": ["==", 2, 0],
    "equal equals eq strictEqual strictEquals is isEqual toBe be": ["==", 2, EXACT],
    "deepEqual deepEquals deepStrictEqual strictSame isDeeply toStrictEqual eql": ["==", 2, DEEP],
    toEqual: ["==", 2, SAME_TYPE],
    "notEqual notStrictEqual not isNot": ["!=", 2],
    "notDeepEqual notDeepStrictEqual notSame strictNotSame": ["differs", 2],
    "throws toThrow toThrowError throw throwError throwException": ["throws", 1],
    "rejects throwsAsync": ["rejects", 1],
    "doesNotThrow notThrows": ["doesNotThrow", 1],
    "error ifError": ["ifError", 1],
    "match toMatch regex": ["match", 2],
    "doesNotMatch notMatch notRegex": ["doesNotMatch", 2],
    "has hasStrict like type": ["", 2],
    "closeTo approximately": ["closeTo", 3],
    "fail unreachable": ["fail", 0],
    pass: ["pass", 0],
  }),
  helpers: /^\.\/|(^|\.)(assert|check|verify|expect|ensure)\w*\(\)/,
  suiteNames: undefined,
  hasImplicitThis: false,
  hasMessageFirst: () => false,
};
