import { type Dialect, matchers } from "../../tests/dialect.ts";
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

const RUNNERS = /^(org\.(junit|assertj|hamcrest|testng|mockito)|junit|com\.google\.common\.truth)\./;
const ASSERTION_NAMES = /\.(Test|fail|Assert(ions)?|assert(True|False|That|Throws|(Not)?(Equals|Null|Same)))$/;

/** JUnit 5 passes over a method that is private or static. */
function marksOf(node: Node): Term[] {
  const modifiers = child(node, "modifiers");
  const hiding =
    node.type === "method_declaration" ? modifiers?.children.filter(({ type }) => /^(private|static)$/.test(type)) : [];
  return [...all(modifiers), ...(hiding ?? []).map((word) => leaf("name", word))];
}

/** A rule runs around each test, and may swallow its failure. */
function variables(node: Node): Term {
  const isRule = /@(Rule|ClassRule|RegisterExtension)\b/.test(child(node, "modifiers")?.text ?? "");
  const isPlain = /^(TemporaryFolder|ExpectedException|Timeout|TestName)$/.test(textAt(node, "type"));
  const settings = isRule && !isPlain ? [leaf("setting", node, textAt(node, "type"))] : [];
  return term("group", node, [...settings, ...fields(node, "declarator").map(lower)]);
}
const LISTS = /^((List|Set|Stream|IntStream|Arguments)\.of|(Arrays\.)?asList|(Arguments\.)?arguments)$/;
/** Classes whose methods are as often imported one by one. */
const STATIC = /^([a-z.]+\.)?(Assert|Assertions|MatcherAssert|Assume|Assumptions|Mockito|Matchers|CoreMatchers|this)$/;

function call(node: Node): Term {
  const [object, name] = [textAt(node, "object"), textAt(node, "name")];
  const parts = all(field(node, "arguments"));
  if (LISTS.test(object ? `${object}.${name}` : name)) return term("list", node, parts);
  const callee =
    !object || STATIC.test(object) ? leaf("name", node, name) : term("member", node, [at(node, "object")], name);
  // As in the other languages, the code that must throw comes first.
  const operands =
    name === "assertThrows"
      ? parts
          .filter(({ kind }) => kind !== "string")
          .slice(0, 2)
          .reverse()
      : parts;
  return term("call", node, [callee, ...operands]);
}

function callable(node: Node): Term {
  const list = field(node, "parameters");
  const parameters = list?.type === "identifier" ? [lower(list)] : all(list);
  const body = at(node, "body");
  const block = body.kind === "block" ? body : term("block", node, [term("exit", body.node, [body], "return")]);
  return {
    ...term("function", node, [term("list", node, parameters), block], textAt(node, "name")),
    marks: marksOf(node),
  };
}

function string(node: Node): Term {
  const isBlock = node.text.startsWith('"""');
  return leaf(
    "string",
    node,
    unescaped(isBlock ? node.text.slice(3, -3).replace(/^[ \t]+/gm, "") : node.text.slice(1, -1)),
  );
}

const simpleName = (node: Node, name: string): Term =>
  leaf("name", node, textAt(node, name).replace(/<.*/s, "").split(".").at(-1));

const { lower, at, all } = lowering({
  "package_declaration type_arguments dimensions": "ignore",
  "expression_statement parenthesized_expression finally_clause superclass": "unwrap",
  "identifier type_identifier": "name",
  "program resource_specification": "group",
  "block class_body constructor_body interface_body": "block",
  "array_initializer element_value_array_initializer": "list",
  array_creation_expression: (node) => field(node, "value") && at(node, "value"),
  "decimal_integer_literal hex_integer_literal binary_integer_literal octal_integer_literal": (node) =>
    number(node, node.text.replace(/l$/i, "")),
  decimal_floating_point_literal: (node) => number(node, node.text.replace(/[fd]$/i, "")),
  string_literal: string,
  field_access: (node) =>
    textAt(node, "object") === "this"
      ? at(node, "field")
      : term("member", node, [at(node, "object")], textAt(node, "field")),
  array_access: "index",
  method_invocation: call,
  object_creation_expression: (node) =>
    term("call", node, [simpleName(node, "type"), ...all(field(node, "arguments")), ...all(child(node, "class_body"))]),
  assert_statement: (node) => term("call", node, [leaf("name", node, "assert"), ...all(node).slice(0, 1)]),
  marker_annotation: (node) => simpleName(node, "name"),
  annotation: (node) => term("call", node, [simpleName(node, "name"), ...all(field(node, "arguments"))]),
  element_value_pair: (node) => term("pair", node, [at(node, "value")], textAt(node, "key")),
  "formal_parameter catch_formal_parameter": (node) => at(node, "name"),
  "method_declaration lambda_expression": callable,
  constructor_declaration: (node) => ({ ...callable(node), value: "setUp" }),
  "class_declaration interface_declaration": (node) => ({
    ...term(
      "class",
      node,
      [term("list", node, all(field(node, "superclass"))), at(node, "body")],
      textAt(node, "name"),
    ),
    marks: marksOf(node),
  }),
  "local_variable_declaration field_declaration": variables,
  import_declaration: (node) => {
    const [name = ""] = importsAt(node);
    return ASSERTION_NAMES.test(name) && !RUNNERS.test(name) ? leaf("setting", node, name) : nothing(node);
  },
  update_expression: (node) => update(node, all(node)[0] ?? nothing(node)),
  "variable_declarator resource": (node) => term("declare", node, [at(node, "name"), at(node, "value")]),
  assignment_expression: (node) => assignment("assign", node, at(node, "left"), at(node, "right")),
  "if_statement ternary_expression": (node) =>
    term("if", node, [at(node, "condition"), at(node, "consequence"), at(node, "alternative")]),
  switch_expression: (node) =>
    arms(
      node,
      at(node, "condition"),
      named(field(node, "body")).map((arm) => {
        const parts = all(arm);
        return [parts.slice(0, 1), term("block", arm, parts.slice(1))];
      }),
    ),
  enhanced_for_statement: (node) => term("each", node, [at(node, "name"), at(node, "value"), at(node, "body")]),
  "for_statement while_statement do_statement": (node) => {
    const head = named(node).filter((part) => part.field !== "body");
    return loopOver(node, head.map(lower), at(node, "body"));
  },
  "try_statement try_with_resources_statement": (node) => {
    const handlers = named(node)
      .filter(({ type }) => type === "catch_clause")
      .map((it) => {
        const parameter = child(it, "catch_formal_parameter") ?? it;
        return term("list", it, [
          at(parameter, "name"),
          leaf("literal", child(parameter, "catch_type") ?? it),
          at(it, "body"),
        ]);
      });
    const last = child(node, "finally_clause");
    const attempt = term("try", node, [at(node, "body"), last ? lower(last) : nothing(node), ...handlers]);
    return term("block", node, [at(node, "resources"), attempt]);
  },
  "return_statement throw_statement break_statement continue_statement": (node) =>
    term("exit", node, all(node), node.type.replace("_statement", "")),
});

const importsAt = (node: Node): string[] =>
  node.type === "import_declaration" ? [node.text.replace(/^import\s+(static\s+)?|[\s;]/g, "")] : [];

export const dialect: Dialect = {
  lower,
  importsAt,
  strings: /^string_literal$/,
  runners: RUNNERS,
  chance:
    /^(System\.(currentTimeMillis|nanoTime)|[\w.]*(Instant|Date|Time|Year|YearMonth)\.now|Clock\.system\w+|Calendar\.getInstance|new [\w.]*(Date(?=\(\))|Random(?=\(\)))|Math\.random|ThreadLocalRandom\.current|UUID\.randomUUID|Collections\.shuffle)/,
  moduleOf: (specifier) => specifier,
  namesOf: () => [],

  testNames: NEVER,
  testMarks: /^(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)(\(\))?$/,
  testCalls: NEVER,
  hooks: /^((Before|After)(Each|All|Class)?|setUp|tearDown)$/,
  skips: /^(Disabled\w*|Enabled\w+|Ignore)(\(\))?$|^(assume\w+|abort|System\.exit)\(\)$/,
  settings: NEVER,
  plainMarks:
    /^(DisplayName\w*|Nested|Order|Tags?|Category|Timeout|SuppressWarnings|Override|Deprecated|Test(Instance|MethodOrder)|\w+Source)\b/,
  writes: /^Arrays\.fill\(\)$/,
  mocks: /^(when|given|do(Return|Throw|Answer|Nothing)|mockStatic|mockConstruction)\(|\.when\(\)\.then/,
  sameRows: /^Arrays\.stream\(\)$|\.stream\(\)$/,
  noise: /^System\.(out|err)\.|^DisplayName\(/,

  assertions: /^(assert(?!That\w)\w*|fail)\(\)$/,
  subjects: /^(assertThat\w*|then|verify)$/,
  fillers: /^(as|describedAs|withFailMessage|overridingErrorMessage)$/,
  checks: /^(is|has|contains|does|starts|ends|matches|satisfies)/,
  matchers: matchers({
    "assert assertTrue isTrue": ["ok", 1],
    "assertFalse isFalse": ["!", 1],
    "assertEquals isEqualTo": ["equals", 3],
    "assertNotEquals isNotEqualTo": ["differs", 3],
    assertArrayEquals: ["", 3],
    "assertSame isSameAs": ["==", 2],
    "assertNull isNull": ["=== null", 1],
    "assertNotNull isNotNull": ["!== null", 1],
    assertThat: ["hamcrest", 2],
    assertThrows: ["throws", 1],
    "assertIterableEquals assertNotSame assertInstanceOf": ["", 2],
    assertAll: ["pass", 0],
    fail: ["fail", 0],
  }),
  helpers: /^[a-z]\w*\(\)$|(^|\.)(assert|check|verify|expect|andExpect)\w*\(\)$|^\w*(Test|Helper|Assert)\w*\.\w+\(\)$/,
  hasImplicitThis: true,
  hasMessageFirst: ({ downward }) =>
    downward.flatMap(importsAt).some((name) => /^(org\.junit\.Assert\b|junit\.)/.test(name)),
  suiteNames: undefined,
};
