import { type Edit, forced, lineBreaks, type Run, replaced, type Table } from "../../mutants/table.ts";
import { NEVER } from "../../tree.ts";

/** A generator that lost its last `yield` would become a plain function, and any caller would notice that. */
function erased(body: Run, statement: string): Edit {
  const kept = body.first.scope?.yields ? "False and (yield)" : statement;
  return replaced(body, kept + lineBreaks(body), statement);
}

export const table: Table = {
  binders: [
    "assignment.left",
    "parameters",
    "lambda_parameters",
    "for_statement.left",
    "for_in_clause.left",
    "as_pattern.alias",
    "named_expression.name",
  ],
  prints: /^(print|pprint|warnings\.warn|warn|sys\.stderr\.write|traceback\.print_\w+)\(/,
  platform:
    /\bsys\.(version\w*|platform|implementation|hexversion)\b|\bos\.name\b|\bplatform\.\w+\(|\b(TYPE_CHECKING|PY\d+|PYPY|(IS_)?WINDOWS|__name__ ==|__debug__|(Import|ModuleNotFound)Error\b)|\bhasattr\((os|sys|time|socket|signal|functools),/,
  trivial: /^(pass|\.\.\.|(return ?)?(None|False|NotImplemented)?|raise NotImplementedError.*)$/,
  preamble: NEVER,
  exempts: (node) =>
    node.type === "decorated_definition" &&
    node.parts.some((part) => /^@(\w+\.)?(overload|abstract\w+)$/.test(part.brief)),
  emptied: (fn, body) => (fn.type === "lambda" ? replaced(body, "None", "None") : erased(body, "return None")),
  removed: (arm, body) =>
    arm.kind === "if" || arm.ternary
      ? forced(
          arm,
          (condition) => ` False and (${condition}) `,
          (condition) => ` True or (${condition}) `,
        )
      : erased(body, "pass"),
  negated: (condition) => ` not (${condition})`,
  narrows: NEVER,
  connectives: { and: "or", or: "and", in: "not in", "not in": "in", is: "is not", "is not": "is" },
  nothing: "None",
};
