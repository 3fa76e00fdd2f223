import { type Dialect, matchers } from "../../tests/dialect.ts";
import { shapeOf } from "../../tests/shape.ts";
import {
  arms,
  assignment,
  detached,
  isNothing,
  leaf,
  lowering,
  nothing,
  number,
  type Term,
  term,
  unescaped,
} from "../../tests/term.ts";
import { child, field, itemsWhere, marksBefore, NEVER, type Node, named, textAt } from "../../tree.ts";

const TEST_ONLY = /^#\[(cfg\((all\((.*,)?)?test[,)]|(\w+::)*(test|rstest|test_case|bench)[(\]])/;

/** Whether the item is compiled only for tests, by an attribute before it or at the top of its file. */
export function isTestItem(node: Node): boolean {
  if (!node.parent) return node.parts.some(({ brief }) => brief.startsWith("#![cfg(test)]"));
  return node.role !== "mark" && marksBefore(node).some(({ brief }) => TEST_ONLY.test(brief.replaceAll(" ", "")));
}

/** The grammar makes attributes the siblings of what they mark. */
const itemsIn = (list: Node | undefined): Node[] => named(list).filter(({ role }) => role !== "mark");

function marked(items: Node[]): Term[] {
  const terms = items.map((node): Term => {
    const [lowered, marks] = [lower(node), marksBefore(node).map(lower)];
    const isConditional = !/^(function|mod)_item$/.test(node.type) && !isTestItem(node);
    const condition = isConditional && marks.find(({ parts }) => parts[0]?.value === "cfg");
    return condition ? term("if", node, [condition, lowered]) : { ...lowered, marks };
  });
  return terms.filter((it) => !isNothing(it));
}

/** `?`, `unwrap()` and `expect("…")` all fail the test on an error. */
const unwrapping = (node: Node, value: Term): Term => term("call", node, [term("member", node, [value], "unwrap")]);

function call(node: Node, callee: Term, args: Term[]): Term {
  const subject = callee.kind === "member" && callee.value === "expect" && callee.parts[0];
  return subject ? unwrapping(node, subject) : term("call", node, [callee, ...args]);
}

/** The tokens of one argument. A negation or a single equality is told apart, as `assert!(a == b)` needs. */
function expressionOf(tokens: Term[]): Term[] {
  const [first, ...rest] = tokens;
  if (!first || rest.length === 0) return tokens;
  const isToken = (token: Term, pattern: RegExp): boolean => token.kind === "literal" && pattern.test(token.value);
  const [operator, another] = tokens.filter((token) => isToken(token, /^([=!]=|&&|\|\|?|=>|if|match)$/));
  if (operator && !another && isToken(operator, /^[=!]=$/)) {
    const sides = [tokens.slice(0, tokens.indexOf(operator)), tokens.slice(tokens.indexOf(operator) + 1)];
    return [term("operation", first.node, sides.flatMap(expressionOf), operator.value)];
  }
  if (rest.length === 1 && isToken(first, /^&$/)) return rest;
  const isUnary = rest.length === 1 && isToken(first, /^[!-]$/);
  return [term("operation", first.node, isUnary ? rest : tokens, isUnary ? first.value : "tokens")];
}

/** An import is known by its last name, unless that is an alias. */
function imported(node: Node): Term[] {
  if (node.type === "use_list" || field(node, "list")) return named(field(node, "list") ?? node).flatMap(imported);
  const path = textAt(node, "path");
  const name = textAt(node, "alias") || textAt(node, "name");
  if (/^assert(_eq|_ne)?$/.test(name) && !/^(pretty_assertions|similar_asserts|std|core)$/.test(path))
    return [leaf("setting", node)];
  const original = path.split("::").at(-1);
  return field(node, "alias") ? [term("declare", node, [leaf("name", node, name), leaf("name", node, original)])] : [];
}

/** The arguments of a macro are bare tokens. Names, members, calls and lists are all that must be told apart. */
function argumentsIn(tree: Node | undefined): Term[] {
  const groups: Term[][] = [[]];
  const tokens = tree?.children.slice(1, -1) ?? [];
  for (const [index, token] of tokens.entries()) {
    const group = groups.at(-1) ?? [];
    const last = group.at(-1);
    const previous = tokens[index - 1]?.type ?? "";
    const follows = last && /^(name|member|call)$/.test(last.kind);
    if (token.type === ",") groups.push([]);
    else if (/^(\.|::)$/.test(token.type) && follows) continue;
    else if (/^(\.|::)$/.test(previous) && follows) group.splice(-1, 1, term("member", token, [last], token.text));
    else if (token.type === "?" && follows) group.splice(-1, 1, unwrapping(token, last));
    else if (token.type !== "token_tree") group.push(token.isNamed ? lower(token) : leaf("literal", token));
    else if (follows && token.text[0] === "(") group.splice(-1, 1, call(token, last, argumentsIn(token)));
    else group.push(term("list", token, argumentsIn(token)));
  }
  return groups.flatMap(expressionOf);
}

function callable(node: Node): Term {
  const body = at(node, "body");
  const statements = body.kind === "block" ? body.parts : [body];
  const last = statements.at(-1);
  const hasTail = last && !/;\s*\}$/.test(body.node.text.slice(-200));
  const tail = hasTail ? [term("exit", last.node, [last], "return")] : statements.slice(-1);
  const parts = [
    term("list", node, all(field(node, "parameters"))),
    term("block", node, [...statements.slice(0, -1), ...tail]),
  ];
  return term("function", node, parts, textAt(node, "name"));
}

/** `a::{b, c::d}` as `a::b` and `a::c::d`. */
function usedPaths(node: Node): string[] {
  if (node.type === "use_list") return named(node).flatMap(usedPaths);
  const list = field(node, "list");
  if (list) return usedPaths(list).map((rest) => `${textAt(node, "path")}::${rest}`);
  return [node.type === "use_as_clause" ? textAt(node, "path") : node.text];
}

const { lower, at, all } = lowering({
  "empty_statement mutable_specifier type_arguments self_parameter extern_crate_declaration": "ignore",
  "expression_statement parenthesized_expression else_clause attribute_item mut_pattern reference_pattern": "unwrap",
  reference_expression: "unwrap",
  try_expression: (node) => unwrapping(node, all(node)[0] ?? nothing(node)),
  use_declaration: (node) => term("group", node, named(node).flatMap(imported)),
  inner_attribute_item: (node) =>
    /^#!\[\s*cfg\s*\((?!test\))/.test(node.text) ? leaf("setting", node, shapeOf(node)) : nothing(node),
  async_block: (node) => detached(node, term("group", node, all(node))),
  identifier: "name",
  source_file: (node) => {
    const isTestFile = /(^|\/)(tests?|benches)\/|(^|[/_])tests?\.rs$/.test(node.path);
    return term("group", node, marked(isTestFile ? itemsIn(node) : itemsWhere(node, isTestItem)));
  },
  "block declaration_list": (node) => term("block", node, marked(itemsIn(node))),
  "tuple_expression tuple_pattern": "list",
  array_expression: (node) => (field(node, "length") ? undefined : term("list", node, all(node))),
  await_expression: "await",
  "integer_literal float_literal": (node) => number(node, node.text.replace(/[iu](\d+|size)$|(?<!^0x.*)f(32|64)$/, "")),
  string_literal: (node) => leaf("string", node, unescaped(node.text.replace(/^\w?"|"$/g, ""))),
  raw_string_literal: (node) => leaf("string", node, child(node, "string_content")?.text ?? ""),
  struct_expression: (node) => term("record", node, all(field(node, "body")), textAt(node, "name")),
  field_initializer: (node) => term("pair", node, [at(node, "value")], textAt(node, "field")),
  field_expression: (node) => term("member", node, [at(node, "value")], textAt(node, "field")),
  scoped_identifier: (node) =>
    /^(super|crate|self)$/.test(textAt(node, "path"))
      ? at(node, "name")
      : term("member", node, [at(node, "path")], textAt(node, "name")),
  index_expression: "index",
  call_expression: (node) => call(node, at(node, "function"), all(field(node, "arguments"))),
  macro_invocation: (node) => {
    const name = `${textAt(node, "macro").split("::").at(-1)}!`;
    const tree = child(node, "token_tree");
    const isList = name === "vec!" && !child(tree, ";");
    return isList
      ? term("list", node, argumentsIn(tree))
      : term("call", node, [leaf("name", node, name), ...argumentsIn(tree)]);
  },
  macro_definition: (node) => {
    const rules = term("operation", node, named(node).slice(1).map(lower), "macro");
    return term("declare", node, [leaf("name", node, `${textAt(node, "name")}!`), rules]);
  },
  attribute: (node) => {
    const [name = leaf("name", node)] = named(node).slice(0, 1).map(lower);
    return field(node, "arguments") ? term("call", node, [name, ...argumentsIn(field(node, "arguments"))]) : name;
  },
  parameter: (node) => at(node, "pattern"),
  "function_item closure_expression": callable,
  mod_item: (node) => term("class", node, [term("list", node), at(node, "body")], textAt(node, "name")),
  "let_declaration let_condition": (node) =>
    term("group", node, [
      term("declare", node, [at(node, "pattern"), at(node, "value")]),
      ...(field(node, "alternative") ? [term("if", node, [at(node, "value"), at(node, "alternative")])] : []),
    ]),
  "const_item static_item": (node) => term("declare", node, [at(node, "name"), at(node, "value")]),
  "assignment_expression compound_assignment_expr": (node) =>
    assignment("assign", node, at(node, "left"), at(node, "right")),
  if_expression: (node) => term("if", node, [at(node, "condition"), at(node, "consequence"), at(node, "alternative")]),
  match_expression: (node) =>
    arms(
      node,
      at(node, "value"),
      named(field(node, "body")).map((arm) => [[at(arm, "pattern")], at(arm, "value")]),
    ),
  for_expression: (node) => term("each", node, [at(node, "pattern"), at(node, "value"), at(node, "body")]),
  "while_expression loop_expression": (node) => term("loop", node, [at(node, "condition"), at(node, "body")]),
  "return_expression break_expression continue_expression": (node) =>
    term("exit", node, all(node), node.type.replace("_expression", "")),
});

export const dialect: Dialect = {
  lower,
  importsAt(node) {
    if (node.type === "mod_item") return field(node, "body") ? [] : [`self::${textAt(node, "name")}`];
    if (node.type === "extern_crate_declaration") return [textAt(node, "name")];
    if (node.type === "use_declaration") return usedPaths(field(node, "argument") ?? node);
    // A path needs no `use`, and inside a macro it is only tokens.
    const isPath = node.type === "scoped_identifier" && !/^(scoped_|use_)/.test(node.parent?.type ?? "");
    const isMacro = node.type === "token_tree" && node.parent?.type === "macro_invocation";
    return isPath || isMacro ? (node.text.match(/\b[a-z_]\w{0,99}(::\w+)+/g) ?? []) : [];
  },
  strings: /string_literal$/,
  runners: /^(rstest|proptest|quickcheck|pretty_assertions|insta|assert_cmd|test_case|assert_matches)(::|$)/,
  chance:
    /^((\w+::)*(SystemTime|Instant|Utc|Local|OffsetDateTime)::now\w*|(fast)?rand::\w+|thread_rng|(\w+::)*Uuid::(new_v4|now_v7))/,
  moduleOf: (specifier) => specifier,
  namesOf: () => [],

  testNames: NEVER,
  testMarks: /(^|\.)(test|rstest|test_case)(\(\))?$/,
  testCalls: NEVER,
  hooks: NEVER,
  skips: /^(ignore|cfg_attr\(\)|cfg\(\)|(std\.)?process\.exit\(\))$/,
  settings: NEVER,
  plainMarks:
    /^(allow|expect|warn|deny|doc|inline|track_caller|should_panic|case|serial|parallel|timeout|(rustfmt|clippy)\.\w+|wasm_bindgen_test)\b/,
  writes: NEVER,
  mocks: NEVER,
  sameRows: /\.(iter|into_iter|cloned|copied|to_vec)\(\)$/,
  noise: /^(e?print(ln)?|dbg)!\(\)$/,

  assertions: /^((debug_|prop_)?assert\w*|panic|unreachable)!\(\)$/,
  subjects: NEVER,
  fillers: NEVER,
  checks: NEVER,
  matchers: matchers({
    "assert!": ["ok", 1],
    "assert_eq!": ["==", 2],
    "assert_ne!": ["!=", 2],
    "panic! unreachable!": ["fail", 0],
  }),
  hasImplicitThis: true,
  helpers: /^(common|helpers?|support|\w*utils?)\.|(^|\.)(assert|check|verify|expect|unwrap)\w*!?\(\)$/,
  suiteNames: undefined,
  hasMessageFirst: () => false,
};
