import { nameOfFunction } from "../functions.ts";
import { type Parsed, parse } from "../parse.ts";
import type { Source } from "../source.ts";
import { isFunction, isString, type Node, withDescendants } from "../tree.ts";
import { armsAt } from "./arms.ts";
import type { Table } from "./table.ts";

/** A tree with what its nodes mean. */
export interface Outline extends Parsed {
  /** The functions that have a name. */
  names: Map<Node, string>;
  /** The innermost named function around each node. */
  owners: Map<Node, Node>;
  /** The names and patterns that declare a variable. */
  bindings: Set<Node>;
  /** Types and logging, with all that is in them. */
  inert: Set<Node>;
}

const LOGGER =
  /^(\w+(\(\))?\??\.){0,3}(_*([sgk]?log|logger|logging|logrus)|\w+(Logger|_logger|_log)|getLogger\([\w."]*\))(\(\))?\??\.(trace|debug|info|notice|warn(ing)?|error|exception|critical|log|verbose|fine(r|st)?|severe|print)(f|ln|w)?\(/i;
const PATTERN = /pattern|parameter$|^(expression_list|tuple|inferred_parameters)$/;

export async function outlineOf(source: Source): Promise<Outline | undefined> {
  const tree = await parse(source);
  if (!tree) return undefined;
  const { table } = tree;
  const [names, owners] = [new Map<Node, string>(), new Map<Node, Node>()];
  const [bindings, noise] = [new Set<Node>(), new Set<Node>()];
  for (const node of tree.downward) {
    const { parent, field } = node;
    if (!parent) continue;
    const owner = names.has(parent) ? parent : owners.get(parent);
    if (owner) owners.set(node, owner);
    const name = isFunction(node) && nameOfFunction(node);
    if (name) names.set(node, name);
    const declared = table.binders.includes(parent.type) || table.binders.includes(`${parent.type}.${field}`);
    if (declared || (bindings.has(parent) && isInPattern(node, parent))) bindings.add(node);
    if (noise.has(parent) || isNoise(node, table)) noise.add(node);
  }
  for (const node of tree.upward) if (guardsOnlyNoise(node, noise)) silence(node, noise);
  const inert = withDescendants(tree.downward, (node) => noise.has(node) || (node.parent && isType(node, node.parent)));
  return { ...tree, names, owners, bindings, inert };
}

function isInPattern({ field, type, brief }: Node, parent: Node): boolean {
  if (!PATTERN.test(parent.type) || /^(type|right|key|condition)$/.test(field)) return false;
  // Rust writes a variant such as `None` as it would a new variable.
  if (/^(match|or|tuple_struct)_pattern$/.test(parent.type) && type === "identifier") return !/^[A-Z]/.test(brief);
  return field !== "value" || parent.type === "pair_pattern";
}

function isType(node: Node, parent: Node): boolean {
  if (node.role === "type") return true;
  if (parent.role === "wrapper") return node !== parent.parts[0];
  return node.field === "type" && /parameter|declaration$|^assignment$|^var_spec$/.test(parent.type);
}

/** Whether it calls a logger. What `print` and its like write may be the program's result. */
export const isLogger = ({ role, brief }: Node): boolean =>
  role === "call" &&
  (LOGGER.test(brief) ||
    /^(console\.(debug|trace|info|warn|error)|debug|((log|tracing)::)?(trace|debug|info|warn|error)!)\(/.test(brief));

/** A statement that only logs, or a docstring. */
function isNoise(node: Node, table: Table): boolean {
  const isStatement = node.type === "expression_statement";
  const call = isStatement ? node.parts[0] : node;
  if (!call) return false;
  if (isStatement && isString(call)) return node.parent?.type === "block";
  if (call.role !== "call") return false;
  // Where its value is used, `log(x)` is more likely a logarithm.
  if (!isStatement && call.brief.startsWith("log(")) return false;
  return LOGGER.test(call.brief) || table.prints.test(call.brief);
}

function guardsOnlyNoise(node: Node, noise: Set<Node>): boolean {
  if (node.type === "expression_statement") return node.parts.length > 0 && node.parts.every((part) => noise.has(part));
  if (!/^if_(statement|expression)$/.test(node.type) || node.get("initializer")) return false;
  const arms = armsAt(node);
  const statements = arms.flatMap((arm) => arm.statements);
  const isWhole = node.parts.length === arms.length + 1;
  return isWhole && statements.length > 0 && statements.every((statement) => noise.has(statement));
}

function silence(top: Node, noise: Set<Node>): void {
  const pending = [top];
  for (const node of pending) {
    noise.add(node);
    for (const child of node.children) if (!noise.has(child)) pending.push(child);
  }
}
