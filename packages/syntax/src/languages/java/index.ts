import { NEVER } from "../../tree.ts";
import type { Language } from "../language.ts";
import { canary } from "./canary.ts";
import { declarations } from "./declarations.ts";
import { harness } from "./harness.ts";
import { imports } from "./imports.ts";
import { table } from "./mutants.ts";
import { probes } from "./probes.ts";
import { signs } from "./signs.ts";
import { dialect } from "./tests.ts";

const GRAMMAR = "@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm";
const MAX_OPEN_ANGLES = 100;

/** The grammar keeps both readings of each `a < b` open, and thousands of them exhaust the parser's memory for good. */
function isTooAmbiguous(text: string): boolean {
  let open = 0;
  for (const [token] of text.matchAll(/\/\*[\s\S]*?(?:\*\/|$)|\/\/.*|"(?:\\.|[^"\\\n])*"?|'\\?.'|[<>;]/g)) {
    if (token === ";") open = 0;
    else if (token === ">") open = Math.max(0, open - 1);
    else if (token === "<" && ++open > MAX_OPEN_ANGLES) return true;
  }
  return false;
}

export const java: Language = {
  name: "java",
  paths: /\.java$/,
  readerFor: ({ text }) => (isTooAmbiguous(text) ? undefined : { grammar: GRAMMAR, code: text, rest: "", table }),
  roles: {
    function: "method_declaration constructor_declaration compact_constructor_declaration lambda_expression",
    class: "class_declaration interface_declaration enum_declaration record_declaration",
    block: "block constructor_body",
    if: "if_statement",
    ternary: "ternary_expression",
    case: "switch_rule switch_block_statement_group",
    catch: "catch_clause",
    loop: "for_statement enhanced_for_statement while_statement do_statement",
    exit: "return_statement throw_statement break_statement continue_statement yield_statement",
    call: "method_invocation",
    operation: "binary_expression",
    wrapper: "parenthesized_expression",
    string: "string_literal",
    number: `decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal
      decimal_floating_point_literal hex_floating_point_literal`,
    mark: "",
    type: "type_arguments type_parameters modifiers",
  },
  layout: {
    tests: ["**/src/test/**/*.{java,kt,groovy,scala}", "**/src/test/resources/**"],
    testLike: ["**/*{Test,Tests,IT}.java"],
    auxiliary: [],
    manifests: ["pom.xml"],
    entries: NEVER,
    isTestItem: undefined,
    packageClause: /^package [\w.]+/m,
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
