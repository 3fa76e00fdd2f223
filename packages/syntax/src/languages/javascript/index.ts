import { NEVER } from "../../tree.ts";
import type { Language } from "../language.ts";
import { canary } from "./canary.ts";
import { declarations } from "./declarations.ts";
import { harness } from "./harness.ts";
import { imports } from "./imports.ts";
import { probes } from "./probes.ts";
import { readerFor } from "./reader.ts";
import { signs } from "./signs.ts";
import { dialect } from "./tests.ts";

export const javascript: Language = {
  name: "javascript",
  paths: /\.([cm]?[jt]s|[jt]sx|vue|svelte)$/,
  readerFor,
  roles: {
    function: `function_declaration generator_function_declaration function_expression generator_function
      arrow_function method_definition`,
    class: "class_declaration abstract_class_declaration class internal_module",
    block: "statement_block else_clause",
    if: "if_statement",
    ternary: "ternary_expression",
    case: "switch_case switch_default",
    catch: "catch_clause",
    loop: "for_statement for_in_statement while_statement do_statement",
    exit: "return_statement throw_statement break_statement continue_statement",
    call: "call_expression",
    operation: "binary_expression",
    wrapper: "parenthesized_expression as_expression satisfies_expression non_null_expression",
    string: "string template_string",
    number: "number",
    mark: "decorator",
    type: `type_annotation type_arguments type_parameters type_alias_declaration type_predicate_annotation
      asserts_annotation interface_declaration ambient_declaration accessibility_modifier empty_statement`,
  },
  layout: {
    tests: ["**/*.{test,spec,test-d,tst}.*", "**/{__tests__,__mocks__,__snapshots__,__fixtures__,tap-snapshots}/**"],
    testLike: ["**/{test,tests,test-*,*-test,*_test}.{js,cjs,mjs,ts,cts,mts}"],
    auxiliary: ["**/{*.stories.*,gulpfile.*,Gruntfile.*}"],
    manifests: ["package.json", "package-lock.json"],
    entries: /(^|\/)(index|main)\.\w+$/,
    isTestItem: undefined,
    packageClause: NEVER,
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
