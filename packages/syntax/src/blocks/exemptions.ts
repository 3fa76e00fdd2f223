import type { Outline } from "../mutants/outline.ts";
import { isVariable } from "../mutants/shapes.ts";
import { isIncidental, onlyFails } from "../mutants/skipped.ts";
import { descendantsOf, type Node } from "../tree.ts";
import type { Region } from "./regions.ts";

/** Whether honest tests may well leave this block alone, whatever is around it. */
export function needsNoTest({ kind, head, statements, arm }: Region, { inert, table, names }: Outline): boolean {
  const live = statements.filter((statement) => !inert.has(statement));
  if (inert.has(head) || (arm && isIncidental(arm, live))) return true;
  // One that does not even log hides the error.
  if (kind === "catch" && statements.every(({ role }) => role === "type")) return false;
  const [sole, second] = live;
  if (!sole) return true;
  if (kind === "function" && !second && table.trivial.test(sole.brief)) return true;
  return !names.has(head) && onlyFails(live);
}

/** Calls that only wrap a value. */
const WRAPS = /^(Ok|Some|vec!|Promise\.resolve|String::(from|new)|[A-Z]\w*\.(of|empty\w*)|"[^"]*"\.\w+) ?[([]/;
const MAX_STUB_CHARS = 1000;

function isConstant(node: Node): boolean {
  if (node.role === "call") return WRAPS.test(node.brief);
  if (/^(this|self|super|new_expression|function|arrow_function)$/.test(node.type)) return false;
  const isKey = node.parent?.parent?.type === "keyed_element" && node.parent.next !== undefined;
  return !isVariable(node) || isKey || /^([A-Z]|vec$|from$|new$)/.test(node.text);
}

/** Whether it is a named function that ignores its parameters and returns a constant. */
export function isStub({ head, statements }: Region, { inert, names }: Outline): boolean {
  const parameters = (head.get("parameters")?.parts ?? [head.get("parameter")]).filter(
    (parameter) => parameter && !/^(&?(mut )?self|cls|this)\b/.test(parameter.brief),
  );
  const [sole, second] = statements.filter((statement) => !inert.has(statement));
  if (!names.has(head) || parameters.length === 0 || !sole || second) return false;
  const isReturn = /^return \S/.test(sole.brief);
  const isExpression = !/statement$|declaration$|^ellipsis$/.test(sole.type);
  if (sole.end - sole.start > MAX_STUB_CHARS || !(isReturn || isExpression)) return false;
  const words = new Set(parameters.flatMap((parameter) => /\w+/.exec(parameter?.brief ?? "") ?? []));
  return descendantsOf(sole).every((node) => isConstant(node) && !(isVariable(node) && words.has(node.text)));
}
