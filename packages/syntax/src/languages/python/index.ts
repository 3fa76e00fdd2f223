import { NEVER } from "../../tree.ts";
import type { Language } from "../language.ts";
import { canary } from "./canary.ts";
import { declarations } from "./declarations.ts";
import { doctests } from "./doctests.ts";
import { harness } from "./harness.ts";
import { imports } from "./imports.ts";
import { table } from "./mutants.ts";
import { probes } from "./probes.ts";
import { signs } from "./signs.ts";
import { dialect } from "./tests.ts";

const GRAMMAR = "@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm";

export const python: Language = {
  name: "python",
  paths: /\.py$/,
  readerFor: ({ text }) => ({ grammar: GRAMMAR, code: text, rest: "", table }),
  roles: {
    function: "function_definition lambda",
    class: "class_definition",
    block: "block else_clause",
    if: "if_statement elif_clause",
    ternary: "conditional_expression",
    case: "case_clause",
    catch: "except_clause except_group_clause",
    loop: "for_statement while_statement",
    exit: "return_statement raise_statement break_statement continue_statement",
    call: "call",
    operation: "binary_operator boolean_operator comparison_operator",
    wrapper: "parenthesized_expression",
    string: "string concatenated_string",
    number: "integer float",
    mark: "decorator",
    type: "type_alias_statement pass_statement",
  },
  layout: {
    tests: ["**/{test_*,*_test,conftest}.py"],
    testLike: ["**/{test,tests,test-*,*-test}.py"],
    auxiliary: ["**/{setup,noxfile}.py"],
    manifests: ["pyproject.toml"],
    entries: /(^|\/)__init__\.py$/,
    isTestItem: undefined,
    packageClause: NEVER,
    doctests,
    reportedAs: (path) => [path.replace(/\.py$/, "").replaceAll("/", ".")],
  },
  imports,
  declarations,
  probes,
  dialect,
  canary,
  signs,
  harness,
};
