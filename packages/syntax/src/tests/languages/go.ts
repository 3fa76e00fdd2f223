import { type Dialect, EXACT, matchers, NEVER } from "../dialect.ts";
import { child, field, fields, type Node, named, textAt } from "../node.ts";
import { arms, assignment, leaf, lowering, nothing, number, type Term, term, unescaped } from "../term.ts";

const several = (node: Node, parts: Term[]): Term => (parts.length === 1 && parts[0]) || term("list", node, parts);

function callable(node: Node): Term {
  const parameters = named(field(node, "parameters")).flatMap((group) =>
    fields(group, "name").map((name) =>
      /^\*?testing\.(T|B|F|TB)$/.test(textAt(group, "type"))
        ? term("operation", name, [lower(name)], "context")
        : lower(name),
    ),
  );
  const receiver = field(named(field(node, "receiver"))[0], "name");
  const self = receiver ? [term("declare", node, [lower(receiver), leaf("name", node, "this")])] : [];
  const body = term("block", node, [...self, ...at(node, "body").parts]);
  return term("function", node, [term("list", node, parameters), body], textAt(node, "name"));
}

/** The type names the cells of rows that are written without keys. */
function composite(node: Node, type: Node | undefined): Term {
  const element = field(type, "element") ?? field(type, "value");
  const columns = named(child(type, "field_declaration_list")).flatMap((group) => fields(group, "name"));
  const cell = (item: Node | undefined): Term => {
    const inner = named(item)[0];
    if (!inner) return nothing(node);
    return inner.type === "literal_value" ? composite(inner, element) : lower(inner);
  };
  const parts = named(node).map((item, index) => {
    if (item.type !== "keyed_element")
      return columns[index] ? term("pair", item, [cell(item)], columns[index].text) : cell(item);
    const [key, value] = [cell(field(item, "key")), cell(field(item, "value"))];
    const isConstant = key.kind === "string" || (key.kind === "name" && !element);
    return isConstant ? term("pair", item, [value], key.value) : term("operation", item, [key, value], ":");
  });
  const isRecord = parts.some(({ kind }) => kind === "pair");
  return term(isRecord ? "record" : "list", node, parts, type?.type.endsWith("identifier") ? type.text : "");
}

function loop(node: Node): Term {
  const range = child(node, "range_clause");
  if (!range) return term("loop", node, [term("group", node, named(node).slice(0, -1).map(lower)), at(node, "body")]);
  const entries = term("operation", range, [at(range, "right")], "entries");
  return term("each", node, [term("list", range, all(field(range, "left"))), entries, at(node, "body")]);
}

const { lower, at, all } = lowering({
  "package_clause import_declaration type_declaration type_arguments empty_statement": "ignore",
  "expression_statement parenthesized_expression defer_statement": "unwrap",
  identifier: "name",
  "source_file var_declaration const_declaration var_spec_list statement_list for_clause": "group",
  block: (node) => term("block", node, all(child(node, "statement_list"))),
  expression_list: (node) => several(node, all(node)),
  "int_literal float_literal": (node) => number(node),
  interpreted_string_literal: (node) => leaf("string", node, unescaped(node.text.slice(1, -1))),
  raw_string_literal: (node) => leaf("string", node, node.text.slice(1, -1).replaceAll("\r", "")),
  composite_literal: (node) => composite(field(node, "body") ?? node, field(node, "type")),
  selector_expression: (node) => term("member", node, [at(node, "operand")], textAt(node, "field")),
  index_expression: "index",
  call_expression: (node) => term("call", node, [at(node, "function"), ...all(field(node, "arguments"))]),
  "function_declaration method_declaration func_literal": callable,
  "var_spec const_spec": (node) =>
    term("declare", node, [several(node, fields(node, "name").map(lower)), at(node, "value")]),
  short_var_declaration: (node) => term("declare", node, [at(node, "left"), at(node, "right")]),
  assignment_statement: (node) => assignment("assign", node, at(node, "left"), at(node, "right")),
  if_statement: (node) =>
    term("block", node, [
      at(node, "initializer"),
      term("if", node, [at(node, "condition"), at(node, "consequence"), at(node, "alternative")]),
    ]),
  "expression_switch_statement type_switch_statement select_statement": (node) =>
    arms(
      node,
      term("group", node, [at(node, "initializer"), at(node, "value")]),
      named(node)
        .filter(({ type }) => type.endsWith("_case"))
        .map((arm) => [
          named(arm).flatMap((label) => (label.type === "statement_list" ? [] : lower(label))),
          term("block", arm, all(child(arm, "statement_list"))),
        ]),
    ),
  for_statement: loop,
  "return_statement break_statement continue_statement": (node) =>
    term("exit", node, all(node), node.type.replace("_statement", "")),
});

export const go: Dialect = {
  lower,
  importsAt: (node) => (node.type === "import_spec" ? [textAt(node, "path").slice(1, -1)] : []),
  strings: /string_literal$/,
  runners: /^testing$|\/(testify|gomega|ginkgo|quicktest)(\/|$)|^gotest\.tools/,

  testNames: /^(Test(?!Main$)|Fuzz)(?![a-z])/,
  testMarks: NEVER,
  testCalls: /^(t|this)\.Run\(\)$/,
  hooks: /^((Setup|TearDown)(Test|Suite)|init|TestMain)$/,
  skips: /^((t|this\.T\(\))\.Skip(f|Now)?|runtime\.Goexit)\(\)$/,
  mocks: /^(monkey|gomonkey|gostub)\.|\.On\(\)\.Return\(|^recover\(/,
  sameRows: NEVER,
  noise: /^(t\.(Logf?|Helper|Parallel)|(fmt|log)\.Print\w*)\(\)$/,

  assertions:
    /^(t\.(Fatalf?|Errorf?|Fail|FailNow)|panic)\(\)$|^(assert|require)(\.New\(\))?\.(?!New\()\w+\(\)$|^this\.((Require|Assert)\(\)\.\w+|(Not?)?(Equal|True|False|Nil|Error|Len|Contains|Empty)\w*)\(\)$/,
  subjects: /^Expect$/,
  fillers: NEVER,
  checks: NEVER,
  matchers: matchers({
    "t.Fatal t.Fatalf t.Error t.Errorf Fail FailNow Failf panic": ["fail", 0],
    "True Truef": ["ok", 1],
    "False Falsef": ["!", 1],
    "Equal Equalf": ["==", 2, EXACT],
    EqualValues: ["==", 2],
    "NotEqual NotEqualf": ["!=", 2],
    "Nil NotNil NoError Error Empty NotEmpty Zero Panics NotPanics": ["", 1],
    "Len Contains NotContains ErrorIs EqualError ErrorContains ElementsMatch Greater Less JSONEq": ["", 2],
    "InDelta InEpsilon": ["", 3],
  }),
  helpers: /(^|\.)([aA]ssert|[cC]heck|[vV]erify|[eE]xpect|[mM]ust)\w*\(\)$/,
};
