import { type Dialect, matchers } from "../../tests/dialect.ts";
import {
  arms,
  assignment,
  below,
  leaf,
  lowering,
  nothing,
  number,
  type Term,
  term,
  unescaped,
} from "../../tests/term.ts";
import { child, field, fields, NEVER, type Node, named, textAt } from "../../tree.ts";

function string(node: Node): Term {
  const prefix = child(node, "string_start")?.text.replace(/["']/g, "").toLowerCase() ?? "";
  const decode = (text: string): string => (prefix.includes("r") ? text.replaceAll("\r\n", "\n") : unescaped(text));
  const parts = named(node)
    .slice(1, -1)
    .map((part) => (part.type === "string_content" ? leaf("string", part, decode(part.text)) : lower(part)));
  if (child(node, "interpolation")) return term("operation", node, parts, "template");
  const content = parts.map(({ value }) => value).join("");
  return prefix.includes("b") ? leaf("literal", node, `b${JSON.stringify(content)}`) : leaf("string", node, content);
}

function imports(node: Node): Term {
  const from = textAt(node, "module_name");
  const bindings = fields(node, "name").map((item) => {
    const alias = textAt(item, "alias");
    const [first = "", ...rest] = (alias ? textAt(item, "name") : item.text).split(".");
    const module = leaf("module", item, from || (alias ? [first, ...rest].join(".") : first));
    return term("declare", node, [
      leaf("name", item, alias || first),
      from ? term("member", item, [module], first) : module,
    ]);
  });
  return term("group", node, bindings);
}

function callable(node: Node, body: Term): Term {
  const parameters = all(field(node, "parameters")).filter(({ value }) => value !== "self" && value !== "cls");
  return term("function", node, [term("list", node, parameters), body], textAt(node, "name"));
}

function conditional(node: Node): Term {
  let rest = nothing(node);
  for (const clause of [node, ...fields(node, "alternative")].reverse()) {
    const isElse = clause.type === "else_clause";
    rest = isElse ? at(clause, "body") : term("if", clause, [at(clause, "condition"), at(clause, "consequence"), rest]);
  }
  return rest;
}

/** The two sides of `value as name`. */
function aliased(node: Node): [Term, Term] {
  const value = field(node, "value");
  const [subject, alias] = value?.type === "as_pattern" ? all(value) : [at(node, "value")];
  return [subject ?? nothing(node), alias ?? nothing(node)];
}

function comprehension(node: Node): Term {
  let body = at(node, "body");
  for (const clause of named(node).slice(1).reverse()) {
    const isLoop = clause.type === "for_in_clause";
    body = isLoop
      ? term("each", clause, [at(clause, "left"), at(clause, "right"), body])
      : term("if", clause, [...all(clause), body]);
  }
  return term("operation", node, [term("block", node, [body])], node.type);
}

/** `assertRaisesRegex(E, "x", f, 1)` as `with raises(E, match="x"): f(1)`. */
function call(node: Node): Term {
  const list = field(node, "arguments");
  const callee = at(node, "function");
  const args = list?.type === "argument_list" ? all(list) : [at(node, "arguments")];
  const [first, second] = args;
  if (callee.value === "range" && first && !second) return below(first);
  if (!/^(raises|this\.assertRaises\w*)$/.test(callee.value) || !first) return term("call", node, [callee, ...args]);
  const own =
    callee.value.includes("Regex") && second && second.kind !== "pair"
      ? [first, term("pair", node, [second], "match")]
      : [first];
  const rest = args.slice(own.length);
  if (!rest[0] || rest[0].kind === "pair") return term("call", node, [callee, ...own, ...rest]);
  return term("with", node, [term("call", node, rest), term("list", node, [term("call", node, [callee, ...own])])]);
}

function assigns(node: Node): Term {
  const target = at(node, "left");
  const isLocal = !/^(member|index)$/.test(target.kind) && !target.value.startsWith("this.");
  return assignment(isLocal ? "declare" : "assign", node, target, at(node, "right"));
}

const { lower, at, all } = lowering({
  "type pass_statement global_statement nonlocal_statement future_import_statement keyword_separator": "ignore",
  "parenthesized_expression as_pattern_target typed_parameter decorator finally_clause": "unwrap",
  expression_statement: (node) => (named(node)[0]?.type === "string" ? nothing(node) : (all(node)[0] ?? nothing(node))),
  identifier: "name",
  "module block": "group",
  "list tuple set expression_list pattern_list tuple_pattern list_pattern": (node) =>
    term("list", node, all(node), /^(list|set)$/.test(node.type) ? node.type : ""),
  dictionary: "record",
  await: "await",
  "integer float": (node) => number(node),
  string,
  concatenated_string: (node) => {
    const parts = all(node);
    const isPlain = parts.every(({ kind }) => kind === "string");
    return isPlain
      ? leaf("string", node, parts.map(({ value }) => value).join(""))
      : term("operation", node, parts, "template");
  },
  not_operator: (node) => term("operation", node, all(node), "!"),
  pair: (node) => {
    const [key, value] = [at(node, "key"), at(node, "value")];
    return key.kind === "string" ? term("pair", node, [value], key.value) : term("operation", node, [key, value], ":");
  },
  keyword_argument: (node) => term("pair", node, [at(node, "value")], textAt(node, "name")),
  "default_parameter typed_default_parameter": (node) =>
    term("operation", node, [at(node, "name"), at(node, "value")], "default"),
  attribute: (node) =>
    /^(self|cls)$/.test(textAt(node, "object"))
      ? leaf("name", node, `this.${textAt(node, "attribute")}`)
      : term("member", node, [at(node, "object")], textAt(node, "attribute")),
  subscript: (node) => (fields(node, "subscript").length === 1 ? term("index", node, all(node)) : undefined),
  call,
  assert_statement: (node) => term("call", node, [leaf("name", node, "assert"), ...all(node).slice(0, 1)]),
  delete_statement: (node) => term("assign", node, [all(node)[0] ?? nothing(node), leaf("literal", node, "deleted")]),
  function_definition: (node) => callable(node, at(node, "body")),
  lambda: (node) => callable(node, term("group", node, [term("exit", node, [at(node, "body")], "return")])),
  class_definition: (node) =>
    term("class", node, [term("list", node, all(field(node, "superclasses"))), at(node, "body")], textAt(node, "name")),
  decorated_definition: (node) => ({
    ...at(node, "definition"),
    marks: node.children.filter(({ type }) => type === "decorator").map(lower),
  }),
  "import_statement import_from_statement": imports,
  "assignment augmented_assignment": assigns,
  if_statement: conditional,
  conditional_expression: (node) => {
    const [then, condition, otherwise] = all(node);
    return then && condition && otherwise && term("if", node, [condition, then, otherwise]);
  },
  match_statement: (node) =>
    arms(
      node,
      at(node, "subject"),
      named(field(node, "body")).map((arm) => [named(arm).slice(0, -1).map(lower), at(arm, "consequence")]),
    ),
  for_statement: (node) =>
    term("group", node, [
      term("each", node, [at(node, "left"), at(node, "right"), at(node, "body")]),
      at(node, "alternative"),
    ]),
  while_statement: (node) => term("loop", node, [at(node, "condition"), at(node, "body")]),
  "list_comprehension set_comprehension dictionary_comprehension generator_expression": comprehension,
  try_statement: (node) => {
    const clauses = named(node).slice(1);
    const handlers = clauses.filter(({ type }) => type.startsWith("except"));
    const rest = term("group", node, clauses.filter((clause) => !handlers.includes(clause)).map(lower));
    const lowered = handlers.map((it) => term("list", it, [...aliased(it).reverse(), lower(child(it, "block") ?? it)]));
    return term("try", node, [at(node, "body"), rest, ...lowered]);
  },
  with_statement: (node) =>
    term("with", node, [
      at(node, "body"),
      ...named(child(node, "with_clause")).map((item) => term("list", item, aliased(item))),
    ]),
  "return_statement raise_statement break_statement continue_statement yield": (node) =>
    term("exit", node, all(node), node.type.replace("_statement", "").replace("raise", "throw")),
});

const dotted = (path: string): string => path.replace(/(\/?__init__)?\.py$/, "").replaceAll("/", ".");

/** The dotted name, from the root of the tree, of what a relative import names. */
export function absolute(specifier: string, importer: string): string {
  const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
  if (dots === 0) return specifier;
  return [...importer.split("/").slice(0, -dots), specifier.slice(dots)].filter(Boolean).join(".");
}

export const dialect: Dialect = {
  lower,
  importsAt(node) {
    if (!/^import_(from_)?statement$/.test(node.type)) return [];
    const from = textAt(node, "module_name");
    const names = fields(node, "name").map((item) => textAt(item, "name") || item.text);
    // What is imported from a package may be a module of it.
    return from ? [from, ...names.map((name) => (from.endsWith(".") ? from + name : `${from}.${name}`))] : names;
  },
  strings: /^string$/,
  runners: /^(_?pytest|unittest|nose2?|hamcrest|assertpy|hypothesis|(numpy|pandas)\.testing|django\.test)(\.|$)/,
  chance:
    /^((\w+\.)?(datetime|date|timezone|arrow|pendulum)\.(now|utcnow|today)|(time\.)?(time|monotonic|perf_counter)(_ns)?(?=\(\))|time\.(localtime|gmtime)(?=\(\))|(\w+\.)?(random|secrets)\.\w+|(random|randint|randrange|uniform|choices?|shuffle|sample|token_\w+|Faker)(?=\()|(uuid\.)?uuid[147]|os\.urandom)/,
  moduleOf: absolute,
  namesOf: (path) =>
    dotted(path)
      .split(".")
      .map((_, index, names) => names.slice(index).join(".")),

  testNames: /^test/,
  testMarks: NEVER,
  suiteNames: /^Test/,
  testCalls: NEVER,
  hooks: /^((async)?([sS]etUp|[tT]earDown)(Class|Module)?|(setup|teardown)(_(method|function|class|module))?)$/,
  skips:
    /^(pytest\.(mark\.)?(skip|skipif|xfail|importorskip|exit)|unittest\.(skip\w*|expectedFailure|SkipTest)|this\.skipTest|sys\.exit|os\._exit)(\(\))?$/,
  settings: /^(run|__call__|_callTestMethod|load_tests|pytest_\w+)$/,
  plainMarks: /^pytest\.mark\.(?!flaky|usefixtures)|^(staticmethod|classmethod)$/,
  writes: NEVER,
  mocks:
    /(^|^(unittest\.)?mock\.|^mocker\.)patch(\.\w+)?\(|^monkeypatch\.(set|del)(attr|item)\(|^setattr\(|^freezegun\./,
  sameRows: /^(list|tuple|sorted|reversed|iter)\(\)$/,
  noise: /^(print|logging\.\w+|this\.subTest|unittest\.main)\(\)$/,

  assertions:
    /^assert\(\)$|^this\.(assert[A-Z_]\w*|fail\w*)\(\)$|^pytest\.(raises|warns|fail|deprecated_call)\(\)$|\.assert_\w+\(\)$/,
  subjects: /^assert_that$/,
  fillers: /^described_as$/,
  checks: /^(is|has|contains|does|starts|ends|matches)/,
  matchers: matchers({
    "assert assertTrue assert_ failUnless": ["ok", 1],
    "assertFalse failIf": ["!", 1],
    "assertEqual assertEquals failUnlessEqual assertListEqual assertDictEqual assertTupleEqual assertSetEqual": [
      "==",
      2,
    ],
    "assertNotEqual assertNotEquals failIfEqual": ["!=", 2],
    assertIs: ["is", 2],
    assertIsNot: ["is not", 2],
    assertIsNone: ["is None", 1],
    assertIsNotNone: ["is not None", 1],
    assertIn: ["in", 2],
    assertNotIn: ["not in", 2],
    assertLess: ["<", 2],
    assertLessEqual: ["<=", 2],
    assertGreater: [">", 2],
    assertGreaterEqual: [">=", 2],
    assertIsInstance: ["isinstance", 2],
    "assertNotIsInstance assertCountEqual": ["", 2],
    "assertRegex assertRegexpMatches": ["match", 2],
    "assertRaises raises assertRaisesRegex assertRaisesRegexp": ["raises", 1],
    fail: ["fail", 0],
  }),
  helpers:
    /^this\.\w+\(\)$|(^|\.)_?(assert|check|verify|expect|ensure)\w*\(\)$|^(?!pytest|unittest)[\w.]*(test|helper|util|support)[\w.]*\(\)$/,
  hasImplicitThis: false,
  hasMessageFirst: () => false,
};
