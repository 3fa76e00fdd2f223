import { isFunction, isNumber, type Node } from "../tree.ts";
import type { Outline } from "./outline.ts";

const LAYOUT = /^([;,(){}:"'`?]|let|const|var|string_end)$/;
const TEXT = /^(\w*string_(literal_)?content|\w*string_fragment|char(acter)?_literal)$/;
const PARAMETER = /^(\w+_parameter|assignment_pattern)$/;
const SYNONYMS: Record<string, string> = { lexical_declaration: "variable_declaration", template_string: "string" };

const isName = (node: Node) => /identifier(_pattern)?$/.test(node.type) && node.children.length === 0;

/** Whether the name stands for a variable, and not for a member or a keyword argument. */
export function isVariable({ type, field, parent }: Node): boolean {
  if (type !== "identifier") return type.startsWith("shorthand_property_identifier");
  if (field === "name") return !/^(keyword_argument|method_invocation|scoped_identifier)$/.test(parent?.type ?? "");
  return field !== "attribute" && field !== "field";
}

/**
 * Numbers code so that two pieces share a number when they differ only in layout, comments, types, logging and the
 * names of variables.
 */
export class Shapes {
  private readonly numbers = new Map<string, number>();
  private readonly shapes = new Map<Node, number>();
  /** For each named function, which of its variables stands at each place where one does. */
  private readonly uses = new Map<Node, { order: Map<string, number>; sequence: number[] }>();

  constructor(before: Outline[], after: Outline[]) {
    const renamed = new Set([...declaredOnlyIn(before, after), ...declaredOnlyIn(after, before)]);
    for (const outline of [...before, ...after]) this.read(outline, renamed);
  }

  /** Nothing tells one variable from another here. */
  of(nodes: (Node | undefined)[]): string {
    return nodes.flatMap((node) => (node && this.shapes.get(node)) ?? []).join();
  }

  /** Variables may be renamed only consistently here. The named functions inside are left out. */
  ofFunction(fn: Node, statements: Node[]): string {
    const [sole, second] = statements;
    const body = sole?.type === "return_statement" && !second ? sole.parts : statements;
    const parameters = fn.get("parameters")?.parts ?? [fn.get("parameter")];
    return `${this.of(parameters)} ${this.of(body)} ${this.uses.get(fn)?.sequence.join() ?? ""}`;
  }

  private read({ upward, names, owners, bindings, inert }: Outline, renamed: Set<string>): void {
    const local = (node: Node) => `${owners.get(node)?.start} ${node.text}`;
    const locals = new Set([...bindings].filter((node) => isName(node) && owners.has(node)).map(local));
    for (const node of upward) {
      if (inert.has(node) || (LAYOUT.test(node.type) && !node.parent?.type.startsWith("slice"))) continue;
      const isFree = isName(node) && (renamed.has(node.text) || (isVariable(node) && locals.has(local(node))));
      const owner = owners.get(node);
      const isSignature = node.parent === owner && /^(name|result|return_type|type)$/.test(node.field);
      if (isFree && owner && !isSignature) this.use(owner, node.text);
      this.shapes.set(node, names.has(node) ? this.number("function") : this.shapeOf(node, isFree));
    }
  }

  private shapeOf(node: Node, isFree: boolean): number {
    const { type, role, children } = node;
    if (isName(node)) {
      const name = this.number(isFree ? "$" : `name ${node.text}`);
      return type.startsWith("shorthand_property")
        ? this.number(`pair(${this.number(`name ${node.text}`)},${name})`)
        : name;
    }
    if (type === "string_start") return this.number(node.text.replace(/["'u]/g, ""));
    if (isNumber(node)) return this.number(node.text.toLowerCase().replaceAll("_", ""));
    if (TEXT.test(type) || (children.length === 0 && role !== "block")) return this.number(`text ${node.text}`);
    const inner = isFunction(node) ? [node.get("parameters") ?? node.get("parameter"), node.get("body")] : children;
    const parts = this.of(inner);
    const isTransparent = role === "wrapper" || role === "block" || /parameters?$/.test(type);
    if (isTransparent && /^\d+$/.test(parts)) return Number(parts);
    const label = PARAMETER.test(type) ? "parameter" : (SYNONYMS[type] ?? type.replace("pair_pattern", "pair"));
    return this.number(`${isFunction(node) ? "callback" : label}(${parts})`);
  }

  private use(owner: Node, name: string): void {
    const uses = this.uses.get(owner) ?? { order: new Map<string, number>(), sequence: [] };
    const place = uses.order.get(name) ?? uses.order.size;
    uses.order.set(name, place);
    uses.sequence.push(place);
    this.uses.set(owner, uses);
  }

  private number(key: string): number {
    const number = this.numbers.get(key) ?? this.numbers.size;
    this.numbers.set(key, number);
    return number;
  }
}

/** The names that one side declares and the other never mentions. A rename shows as one on each side. */
function declaredOnlyIn(side: Outline[], other: Outline[]): string[] {
  const mentioned = new Set(other.flatMap(({ downward }) => downward.filter(isName).map((node) => node.text)));
  const isTitle = ({ field, parent }: Node) =>
    field === "name" && parent !== undefined && (isFunction(parent) || /^(class|struct|type_spec)/.test(parent.type));
  return side
    .flatMap(({ downward, bindings }) =>
      downward.filter((node) => isName(node) && (bindings.has(node) || isTitle(node))),
    )
    .map((node) => node.text)
    .filter((name) => !mentioned.has(name));
}
