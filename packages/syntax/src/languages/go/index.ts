import type { Language } from "../language.ts";
import { canary } from "./canary.ts";
import { declarations } from "./declarations.ts";
import { harness } from "./harness.ts";
import { imports } from "./imports.ts";
import { table } from "./mutants.ts";
import { probes } from "./probes.ts";
import { signs } from "./signs.ts";
import { dialect } from "./tests.ts";

const GRAMMAR = "@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm";

export const go: Language = {
  name: "go",
  paths: /\.go$/,
  readerFor: ({ text }) => ({ grammar: GRAMMAR, code: text, rest: "", table }),
  roles: {
    function: "function_declaration method_declaration func_literal",
    class: "",
    block: "block statement_list",
    if: "if_statement",
    ternary: "",
    case: "expression_case type_case default_case communication_case",
    catch: "",
    loop: "for_statement",
    exit: "return_statement break_statement continue_statement goto_statement",
    call: "call_expression",
    operation: "binary_expression",
    wrapper: "parenthesized_expression",
    string: "interpreted_string_literal raw_string_literal",
    number: "int_literal float_literal",
    mark: "",
    type: "type_arguments empty_statement",
  },
  layout: {
    tests: ["**/*_test.go", "**/testdata/**"],
    testLike: [],
    auxiliary: [],
    manifests: ["go.mod"],
    entries: /\.go$/,
    isTestItem: undefined,
    packageClause: /^package \w+/m,
    doctests: [],
    reportedAs: () => [],
  },
  imports,
  declarations,
  probes,
  dialect,
  canary,
  signs,
  harness,
};
