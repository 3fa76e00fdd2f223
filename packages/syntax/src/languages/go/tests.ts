import { type Dialect, EXACT, matchers } from "../../tests/dialect.ts";
import {
  arms,
  assignment,
  below,
  detached,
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
  const clause = child(node, "for_clause");
  if (!range) return loopOver(node, clause ? all(clause) : named(node).slice(0, -1).map(lower), at(node, "body"));
  const [names, right] = [all(field(range, "left")), at(range, "right")];
  if (names.length === 0 || right.kind === "literal" || right.parts[0]?.value === "len")
    return term("each", node, [several(range, names), below(right), at(node, "body")]);
  return term("each", node, [
    term("list", range, names),
    term("operation", range, [right], "entries"),
    at(node, "body"),
  ]);
}

const RUNNERS = /^testing$|\/(testify|gomega|ginkgo|quicktest)(\/|$)|^gotest\.tools/;
const pathOf = (spec: Node): string => textAt(spec, "path").slice(1, -1);

/** The build constraint in either of its spellings, and the tests. */
function file(node: Node): Term {
  const header = node.text.slice(0, (child(node, "package_clause")?.start ?? node.start) - node.start);
  const constraint = (/^\/\/go:build (.*)/m.exec(header) ?? /^\/\/ ?\+build (.*)/m.exec(header))?.[1];
  const words = constraint?.replaceAll(",", "&&").match(/!?[\w.]+|&&/g);
  return term("group", node, [...(words ? [leaf("setting", node, words.join())] : []), ...all(node)]);
}

function imported(node: Node): Term {
  const own = pathOf(node).split("/").at(-1) ?? "";
  const name = textAt(node, "name") || own;
  if (!RUNNERS.test(pathOf(node)))
    return /^(assert|require)$/.test(name) ? leaf("setting", node, pathOf(node)) : nothing(node);
  return /^(assert|require)$/.test(own)
    ? term("declare", node, [leaf("name", node, name), leaf("name", node, own)])
    : nothing(node);
}

function call(node: Node): Term {
  const args = all(field(node, "arguments"));
  const isEquality =
    /^(reflect\.Deep|bytes\.|slices\.|cmp\.)Equal$/.test(textAt(node, "function")) && args.length === 2;
  return isEquality ? term("operation", node, args, "===") : term("call", node, [at(node, "function"), ...args]);
}

function selector(node: Node): Term {
  const name = textAt(node, "field");
  const isMoved = textAt(node, "operand") === "ioutil" && /^(ReadAll|NopCloser|Discard|(Read|Write)File)$/.test(name);
  return term(
    "member",
    node,
    [isMoved ? leaf("name", node, name.endsWith("File") ? "os" : "io") : at(node, "operand")],
    name,
  );
}

const { lower, at, all } = lowering({
  "package_clause type_declaration type_arguments empty_statement": "ignore",
  "expression_statement parenthesized_expression defer_statement": "unwrap",
  identifier: "name",
  "import_declaration import_spec_list var_declaration const_declaration var_spec_list statement_list": "group",
  source_file: file,
  import_spec: imported,
  go_statement: (node) => detached(node, term("group", node, all(node))),
  "inc_statement dec_statement": (node) => update(node, several(node, all(node))),
  binary_expression: (node) =>
    /^[=!]=$/.test(textAt(node, "operator"))
      ? term("operation", node, all(node), `${textAt(node, "operator")}=`)
      : undefined,
  block: (node) => term("block", node, all(child(node, "statement_list"))),
  expression_list: (node) => several(node, all(node)),
  "int_literal float_literal": (node) => number(node),
  interpreted_string_literal: (node) => leaf("string", node, unescaped(node.text.slice(1, -1))),
  raw_string_literal: (node) => leaf("string", node, node.text.slice(1, -1).replaceAll("\r", "")),
  composite_literal: (node) => composite(field(node, "body") ?? node, field(node, "type")),
  selector_expression: selector,
  index_expression: "index",
  call_expression: call,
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
  "return_statement break_statement continue_statement goto_statement": (node) =>
    term("exit", node, all(node), node.type.replace("_statement", "")),
});

export const dialect: Dialect = {
  lower,
  importsAt: (node) => (node.type === "import_spec" ? [pathOf(node)] : []),
  strings: /string_literal$/,
  runners: RUNNERS,
  chance: /^(time\.(Now|Since|Until)|\w*rand\.[A-Z]\w*|uuid\.New\w*)/,
  moduleOf: (specifier) => specifier,
  namesOf: () => [],

  testNames: /^(Test(?!Main$)|Fuzz)(?![a-z])/,
  testMarks: NEVER,
  testCalls: /^(t|this)\.Run\(\)$/,
  hooks: /^((Setup|TearDown)(Test|Suite)|init|TestMain)$/,
  skips: /^((t|this\.T\(\))\.Skip(f|Now)?|runtime\.Goexit|os\.Exit)\(\)$/,
  settings: NEVER,
  plainMarks: NEVER,
  writes: /^(copy|delete|clear)\(\)$/,
  mocks: /^(monkey|gomonkey|gostub)\.|\.On\(\)\.Return\(|^recover\(/,
  sameRows: NEVER,
  noise: /^(t\.(Logf?|Helper|Parallel)|(fmt|log)\.Print\w*)\(\)$/,

  assertions:
    /^(t\.(Fatalf?|Errorf?|Fail|FailNow)|panic)\(\)$|^(assert|require)(\.New\(\))?\.(?!New\()\w+\(\)$|^qt\.(New\(\)\.)?(Assert|Check)\(\)$|^this\.((Require|Assert)\(\)\.\w+|(Not?)?(Equal|True|False|Nil|Error|Len|Contains|Empty)\w*)\(\)$/,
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
    "Nil Nilf NoError NoErrorf": ["=== nil", 1],
    "NotNil NotNilf Error Errorf": ["!== nil", 1],
    "Empty NotEmpty Zero Panics NotPanics": ["", 1],
    "Len Contains NotContains ErrorIs EqualError ErrorContains ElementsMatch Greater Less JSONEq": ["", 2],
    "InDelta InEpsilon": ["", 3],
  }),
  helpers: /(^|\.)([aA]ssert|[cC]heck|[vV]erify|[eE]xpect|[mM]ust)\w*\(\)$/,
  suiteNames: undefined,
  hasImplicitThis: false,
  hasMessageFirst: () => false,
};
