import { parse } from "./parse.ts";
import type { Source } from "./source.ts";
import { ancestorsOf, isFunction, type Node } from "./tree.ts";

export interface NamedFunction {
  name: string;
  /** The names of the classes, modules and functions around it, and then its own. */
  path: string[];
  node: Node;
  line: number;
  endLine: number;
  start: number;
  end: number;
}

/** The functions that have a name, in the order of the text. Undefined if the file cannot be parsed. */
export async function functionsIn(source: Source): Promise<NamedFunction[] | undefined> {
  return (await parse(source))?.downward.filter(isFunction).flatMap((node) => {
    const name = nameOfFunction(node);
    const { line, endLine, start, end } = node;
    return name ? { name, path: [...pathTo(node), name], node, line, endLine, start, end } : [];
  });
}

/** The names of the classes, modules and functions around a node, the outermost first. */
export function pathTo(node: Node): string[] {
  return ancestorsOf(node).flatMap((holder) => labelOf(holder) ?? []);
}

/** The name of a class, a module or a named function. */
export function labelOf(node: Node): string | undefined {
  if (isFunction(node)) return nameOfFunction(node);
  if (node.role !== "class") return undefined;
  return ["name", "trait", "type"].flatMap((field) => node.get(field)?.brief ?? []).join(" for ");
}

/** A test or a route is known by its call: `test("adds"`. */
export function callbackLabel({ role, parent }: Node): string | undefined {
  if (role !== "function" || parent?.field !== "arguments" || parent.parent?.role !== "call") return undefined;
  const [first] = parent.parts;
  return parent.parent.briefUntil(first?.role === "string" ? first.end : parent.start);
}

/** A function's own name, or the one that it is assigned to. An inline callback has neither. */
export function nameOfFunction(fn: Node): string | undefined {
  const own = fn.get("name")?.brief;
  if (own && fn.parent?.type !== "arguments") return own;
  if (/^(closure_expression|lambda_expression|async_block)$/.test(fn.type)) return undefined;
  let holder = fn.parent;
  while (holder && (holder.role === "wrapper" || holder.type === "expression_list")) holder = holder.parent;
  // At the top of a file, `const f = memoize(() => …)` names its function too.
  if (holder?.type === "arguments" && !fn.scope && holder.previous?.type === "identifier")
    holder = holder.parent?.parent;
  if (holder?.type === "export_statement") return "default";
  if (holder?.type === "pair")
    return fn.scope && holder.parent?.parent?.type === "arguments" ? own : holder.parts[0]?.brief;
  const assigns = /^(variable_declarator|assignment(_expression)?|\w*field_definition|var_spec|short_var_declaration)$/;
  if (!holder || !assigns.test(holder.type)) return own;
  return (holder.get("name") ?? holder.get("left") ?? holder.get("property"))?.brief;
}
