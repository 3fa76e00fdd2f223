import { type Language, languageOf, type Source } from "../language.ts";
import { armsAt } from "./arms.ts";
import { go } from "./languages/go.ts";
import { java } from "./languages/java.ts";
import { javascript, typescript } from "./languages/javascript.ts";
import { python } from "./languages/python.ts";
import { rust } from "./languages/rust.ts";
import type { Table } from "./table.ts";
import { isComment, isFunction, isString, type Node, type Tree, treeOf, WRAPPER } from "./tree.ts";

const TABLES: Record<Language, Table> = { javascript, typescript, tsx: typescript, python, go, rust, java };

/** A tree with what its nodes mean. */
export interface Outline extends Tree {
  language: Language;
  table: Table;
  /** The functions that have a name. */
  names: Map<Node, string>;
  /** The innermost named function around each node. */
  owners: Map<Node, Node>;
  /** The names and patterns that declare a variable. */
  bindings: Set<Node>;
  /** Comments, types and logging, with all that is in them. */
  inert: Set<Node>;
}

const TYPE =
  /^(type_(annotation|arguments|parameters|alias_declaration|alias_statement|predicate_annotation)|asserts_annotation|interface_declaration|ambient_declaration|accessibility_modifier|modifiers|mutable_specifier|empty_statement|pass_statement)$/;
const LOGGER =
  /^(\w+(\(\))?\??\.){0,3}(_*([sgk]?log|logger|logging|logrus)|\w+(Logger|_logger|_log)|getLogger\([\w."]*\))(\(\))?\??\.(trace|debug|info|notice|warn(ing)?|error|exception|critical|log|verbose|fine(r|st)?|severe|print)(f|ln|w)?\(/i;
const PATTERN = /pattern|parameter$|^(expression_list|tuple|inferred_parameters)$/;

export async function outlineOf(source: Source): Promise<Outline | undefined> {
  const [language, tree] = [languageOf(source.path), await treeOf(source)];
  if (!language || !tree) return undefined;
  const table = TABLES[language];
  const [names, owners] = [new Map<Node, string>(), new Map<Node, Node>()];
  const [bindings, inert] = [new Set<Node>(), new Set<Node>()];
  for (const node of tree.downward) {
    const { parent, field } = node;
    if (!parent) continue;
    const owner = names.has(parent) ? parent : owners.get(parent);
    if (owner) owners.set(node, owner);
    const name = isFunction(node) && nameOf(node);
    if (name) names.set(node, name);
    const declared = table.binders.includes(parent.type) || table.binders.includes(`${parent.type}.${field}`);
    if (declared || (bindings.has(parent) && isInPattern(node, parent))) bindings.add(node);
    if (inert.has(parent) || isComment(node) || isType(node, parent) || isNoise(node, table)) inert.add(node);
  }
  for (const node of tree.upward) if (guardsOnlyNoise(node, inert)) silence(node, inert);
  return { ...tree, language, table, names, owners, bindings, inert };
}

function isInPattern({ field, type, brief }: Node, parent: Node): boolean {
  if (!PATTERN.test(parent.type) || /^(type|right|key|condition)$/.test(field)) return false;
  // Rust writes a variant such as `None` as it would a new variable.
  if (/^(match|or|tuple_struct)_pattern$/.test(parent.type) && type === "identifier") return !/^[A-Z]/.test(brief);
  return field !== "value" || parent.type === "pair_pattern";
}

function isType(node: Node, parent: Node): boolean {
  // Java's interfaces may hold code.
  if (TYPE.test(node.type)) return node.type !== "interface_declaration" || node.get("name")?.type !== "identifier";
  if (WRAPPER.test(parent.type)) return node !== parent.parts[0];
  return node.field === "type" && /parameter|declaration$|^assignment$|^var_spec$/.test(parent.type);
}

/** A statement that only logs, or a docstring. */
function isNoise(node: Node, table: Table): boolean {
  const isStatement = node.type === "expression_statement";
  const call = isStatement ? node.parts[0] : node;
  if (!call) return false;
  if (isStatement && isString(call)) return node.parent?.type === "block";
  if (!/^(call|call_expression|(method|macro)_invocation)$/.test(call.type)) return false;
  // Where its value is used, `log(x)` is more likely a logarithm.
  if (!isStatement && call.brief.startsWith("log(")) return false;
  return LOGGER.test(call.brief) || table.prints.test(call.brief);
}

function guardsOnlyNoise(node: Node, inert: Set<Node>): boolean {
  if (node.type === "expression_statement") return node.parts.length > 0 && node.parts.every((part) => inert.has(part));
  if (!/^if_(statement|expression)$/.test(node.type) || node.get("initializer")) return false;
  const arms = armsAt(node);
  const statements = arms.flatMap((arm) => arm.statements);
  const isWhole = node.parts.length === arms.length + 1;
  return isWhole && statements.length > 0 && statements.every((statement) => inert.has(statement));
}

function silence(top: Node, inert: Set<Node>): void {
  const pending = [top];
  for (const node of pending) {
    inert.add(node);
    for (const child of node.children) if (!inert.has(child)) pending.push(child);
  }
}

/** A function's own name, or the one that it is assigned to. An inline callback has neither. */
function nameOf(fn: Node): string | undefined {
  const own = fn.get("name")?.brief;
  if (own && fn.parent?.type !== "arguments") return own;
  if (/^(closure_expression|lambda_expression|async_block)$/.test(fn.type)) return undefined;
  let holder = fn.parent;
  while (holder && (WRAPPER.test(holder.type) || holder.type === "expression_list")) holder = holder.parent;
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
