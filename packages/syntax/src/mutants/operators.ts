import { isNumber, isString, type Node, operationOf, unwrapped } from "../tree.ts";
import { armsAt } from "./arms.ts";
import { type Edit, only, replaced, type Table } from "./table.ts";

export interface Tweak {
  kind: "boundary" | "condition" | "value";
  /** The expression that changes. */
  node: Node;
  edit: Edit;
}

const BOUNDARIES: Record<string, string> = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };
const EQUALITIES: Record<string, string> = { "==": "!=", "!=": "==", "===": "!==", "!==": "===" };
const ARITHMETIC: Record<string, string> = { "+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "*" };
const BOOLEANS = new Map(Object.entries({ true: "false", false: "true", True: "False", False: "True" }));

/** The small mutants at one node. */
export function tweaksAt(node: Node, table: Table): Tweak[] {
  return [swapped(node, table), inverted(node, table), misreturned(node, table)]
    .flatMap((tweak) => tweak ?? [])
    .filter(({ kind, node }) => kind !== "condition" || !table.narrows.test(node.brief));
}

function swapped(node: Node, table: Table): Tweak | undefined {
  const operation = operationOf(node);
  if (!operation) return undefined;
  const { left, operator, right } = operation;
  const tweak = (kind: Tweak["kind"], to: string | undefined) =>
    to ? { kind, node, edit: replaced(only(operator), to, `${left.brief} ${to} ${right.brief}`) } : undefined;
  const boundary = tweak("boundary", BOUNDARIES[operator.type]);
  // Any other change to the head of a loop tends to make it endless, which costs a whole timeout.
  const holder = node.parent?.type === "parenthesized_expression" ? node.parent.parent : node.parent;
  if (boundary || holder?.role === "loop" || holder?.type === "for_clause") return boundary;
  const condition = tweak("condition", EQUALITIES[operator.type] ?? table.connectives[operator.type]);
  if (condition || isString(left) || isString(right)) return condition;
  // A sum may join strings, which cannot be subtracted.
  const isNumeric = (operand: Node) => isNumber(operand) || /^[-*/]$/.test(operationOf(operand)?.operator.type ?? "");
  const mayJoin = operator.type === "+" && ![left, right].map(unwrapped).some(isNumeric);
  const isText = operationOf(left)?.operator.type === "+" && /["'`]/.test(left.brief);
  return isText || (mayJoin && !table.nothing) ? undefined : tweak("value", ARITHMETIC[operator.type]);
}

function inverted(choice: Node, table: Table): Tweak | undefined {
  const test = armsAt(choice).find((arm) => arm.kind === "if")?.tests[0];
  const node = test && unwrapped(test);
  if (!node || node.type.startsWith("let_") || swapped(node, table)) return undefined;
  return { kind: "condition", node, edit: replaced(only(node), table.negated(node.text), table.negated(node.brief)) };
}

function misreturned(statement: Node, table: Table): Tweak | undefined {
  const isTail = statement.type === "block" && statement.parent?.type === "function_item";
  if (!isTail && !/^return_(statement|expression)$/.test(statement.type)) return undefined;
  const value = statement.parts.at(-1);
  const node = value?.type === "expression_list" ? value.parts[0] : value;
  if (!node) return undefined;
  const literal = BOOLEANS.get(node.brief) ?? (/^\d+$/.test(node.brief) ? (node.text === "0" ? "1" : "0") : undefined);
  // Returning nothing from the only statement would repeat the emptied function.
  const isAll = statement.parent?.parent === statement.scope && statement.parent?.parts.length === 1;
  const isKept = isAll || operationOf(node) || node.line < node.endLine || table.trivial.test(statement.brief);
  const to = literal ?? (isKept ? undefined : table.nothing);
  return to ? { kind: "value", node, edit: replaced(only(node), literal ?? ` ${to}`, to) } : undefined;
}
