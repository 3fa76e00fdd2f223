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
import { dialect, isTestItem } from "./tests.ts";

const GRAMMAR = "@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm";

export const rust: Language = {
  name: "rust",
  paths: /\.rs$/,
  readerFor: ({ text }) => ({ grammar: GRAMMAR, code: text, rest: "", table }),
  roles: {
    function: "function_item closure_expression async_block",
    class: "mod_item impl_item trait_item",
    block: "block else_clause",
    if: "if_expression",
    ternary: "",
    case: "match_arm",
    catch: "",
    loop: "for_expression while_expression loop_expression",
    exit: "return_expression break_expression continue_expression try_expression",
    call: "call_expression macro_invocation",
    operation: "binary_expression",
    wrapper: "parenthesized_expression",
    string: "string_literal raw_string_literal",
    number: "integer_literal float_literal",
    mark: "attribute_item",
    type: "type_arguments type_parameters mutable_specifier empty_statement",
  },
  layout: {
    tests: [],
    testLike: [],
    auxiliary: ["**/build.rs"],
    manifests: ["Cargo.toml"],
    entries: /(^|\/)(main|mod|lib)\.rs$/,
    isTestItem,
    packageClause: NEVER,
    doctests,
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
