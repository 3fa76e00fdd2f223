import type { Arm } from "../../mutants/arms.ts";
import {
  CONNECTIVES,
  type Edit,
  negated,
  preceded,
  type Run,
  replaced,
  shortCircuited,
  type Table,
} from "../../mutants/table.ts";
import type { Node } from "../../tree.ts";

/** A changed condition would put the variable of this pattern out of scope. */
export const BINDS = /\binstanceof [\w.<>?]+ \w/;
const THROW = "throw new UnsupportedOperationException();";

/** A constructor may not return before it has set the final fields, and the type of a lambda is unknown. */
function exitOf(fn: Node | undefined): string {
  if (fn?.type === "constructor_declaration") {
    const fields = fn.parent?.parts.filter((member) => member.type === "field_declaration") ?? [];
    const mustSet = fields.some(({ brief }) => /\bfinal\b[^=]*$/.test(brief));
    return mustSet || fn.parent?.parent?.type === "record_declaration" ? THROW : "return;";
  }
  const type = fn?.get("type")?.type;
  if (!type) return THROW;
  if (type === "void_type") return "return;";
  if (type === "boolean_type") return "return false;";
  return /^(integral|floating_point)_type$/.test(type) ? "return 0;" : "return null;";
}

/** The compiler refuses unreachable statements, but does not look at the condition of an `if`. */
const left = (body: Run, exit: string): Edit => preceded(body, `if (true) ${exit}`, exit);

/** Whether it is a case of a `switch` that is an expression. */
export const givesValue = ({ kind, choice }: Arm): boolean =>
  kind === "case" && !/block|_group$|^labeled/.test(choice.parent?.parent?.type ?? "");

export const table: Table = {
  binders: [
    "variable_declarator.name",
    "formal_parameter.name",
    "catch_formal_parameter.name",
    "enhanced_for_statement.name",
    "lambda_expression.parameters",
    "resource.name",
  ],
  prints: /^(System\.(out|err)\.print\w*|\w+\.printStackTrace)\(/,
  platform: /"(os\.(name|arch)|java\.[\w.]*version)"|\bRuntime\.version\(|\bIS_(OS_)?(WINDOWS|MAC|LINUX)|\bSDK_INT\b/,
  trivial: /^(return( (null|false|0[LlFfDd]?|0\.0[FfDd]?))?|break|throw new UnsupportedOperationException\(.*\));$/,
  preamble: /^(super|this) ?\(/,
  exempts: () => false,
  emptied: (fn, body) =>
    fn.type === "compact_constructor_declaration"
      ? replaced(body, `if (false) { ${body.first.through(body.last)} }`, "(empty body)")
      : left(body, exitOf(fn)),
  removed(arm, body) {
    const binds = BINDS.test(arm.tests[0]?.brief ?? "");
    if (arm.ternary || (arm.kind === "if" && !binds)) return shortCircuited(arm);
    if (!givesValue(arm)) return left(body, exitOf(body.first.scope));
    return body.first.parent?.type === "switch_rule" ? replaced(body, THROW, THROW) : left(body, THROW);
  },
  negated,
  narrows: BINDS,
  connectives: CONNECTIVES,
  nothing: undefined,
};
