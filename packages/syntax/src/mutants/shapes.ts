import { keyOf } from "../key.ts";
import { isFunction, isNumber, type Node } from "../tree.ts";
import type { Outline } from "./outline.ts";

const LAYOUT = /^([;,(){}:"'`?]|let|const|var|string_end)$/;
const TEXT = /^(\w*string_(literal_)?content|\w*string_fragment|char(acter)?_literal)$/;
const PARAMETER = /^(\w+_parameter|assignment_pattern)$/;
const SYNONYMS: Record<string, string> = { lexical_declaration: "variable_declaration", template_string: "string" };

export const isName = (node: Node) => /identifier(_pattern)?$/.test(node.type) && node.children.length === 0;

/** Whether the name stands for a variable, and not for a member or a keyword argument. */
export function isVariable({ type, field, parent }: Node): boolean {
  if (type !== "identifier") return type.startsWith("shorthand_property_identifier");
  if (field === "name") return !/^(keyword_argument|method_invocation|scoped_identifier)$/.test(parent?.type ?? "");
  return field !== "attribute" && field !== "field";
}

/** What does not count when code is compared. */
export interface Leeway {
  /** Names that exist on one side of the change alone. */
  renamed: Set<string>;
  ignored: Set<Node>;
  /** Whether a function's own variables go by any name. */
  renamesLocals: boolean;
}

/** Gives two pieces of code, from any files, the same short text when they differ only in layout and by the leeway. */
export class Shapes {
  private readonly shapes = new Map<Node, string>();
  /** For each named function, which of its variables stands at each place where one does. */
  private readonly uses = new Map<Node, { order: Map<string, number>; sequence: number[] }>();

  constructor({ upward, names, owners, bindings }: Outline, { renamed, ignored, renamesLocals }: Leeway) {
    const local = (node: Node) => `${owners.get(node)?.start} ${node.text}`;
    const locals = new Set(
      [...bindings].filter((node) => renamesLocals && isName(node) && owners.has(node)).map(local),
    );
    for (const node of upward) {
      if (ignored.has(node) || (LAYOUT.test(node.type) && !node.parent?.type.startsWith("slice"))) continue;
      const isFree = isName(node) && (renamed.has(node.text) || (isVariable(node) && locals.has(local(node))));
      const owner = owners.get(node);
      const isSignature = node.parent === owner && /^(name|result|return_type|type)$/.test(node.field);
      if (isFree && owner && !isSignature) this.use(owner, node.text);
      this.shapes.set(node, names.has(node) ? "function" : this.shapeOf(node, isFree));
    }
  }

  /** Nothing tells one free name from another here. */
  of(nodes: (Node | undefined)[]): string {
    return keyOf("", this.partsOf(nodes));
  }

  /** Variables may be renamed only consistently here. The named functions inside are left out. */
  ofFunction(fn: Node, statements: Node[]): string {
    const [sole, second] = statements;
    const body = sole?.type === "return_statement" && !second ? sole.parts : statements;
    const parameters = fn.get("parameters")?.parts ?? [fn.get("parameter")];
    return keyOf("", [this.of(parameters), this.of(body), this.uses.get(fn)?.sequence.join(" ") ?? ""]);
  }

  private partsOf(nodes: (Node | undefined)[]): string[] {
    return nodes.flatMap((node) => (node && this.shapes.get(node)) ?? []);
  }

  private shapeOf(node: Node, isFree: boolean): string {
    const { type, role, children } = node;
    if (isName(node)) {
      const name = isFree ? "?" : node.text;
      return type.startsWith("shorthand_property") ? keyOf("pair", [node.text, name]) : name;
    }
    if (type === "string_start") return node.text.replace(/["'u]/g, "");
    if (isNumber(node)) return node.text.toLowerCase().replaceAll("_", "");
    if (TEXT.test(type) || (children.length === 0 && role !== "block")) return JSON.stringify(node.text);
    const parts = this.partsOf(
      isFunction(node) ? [node.get("parameters") ?? node.get("parameter"), node.get("body")] : children,
    );
    const [sole, second] = parts;
    const isTransparent = role === "wrapper" || role === "block" || /parameters?$/.test(type);
    if (isTransparent && sole !== undefined && second === undefined) return sole;
    const label = PARAMETER.test(type) ? "parameter" : (SYNONYMS[type] ?? type.replace("pair_pattern", "pair"));
    return keyOf(isFunction(node) ? "callback" : label, parts);
  }

  private use(owner: Node, name: string): void {
    const uses = this.uses.get(owner) ?? { order: new Map<string, number>(), sequence: [] };
    const place = uses.order.get(name) ?? uses.order.size;
    uses.order.set(name, place);
    uses.sequence.push(place);
    this.uses.set(owner, uses);
  }
}
