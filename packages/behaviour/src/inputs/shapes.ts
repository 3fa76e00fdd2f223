import { type Node, unwrapped } from "@veto/syntax";
import type { Value } from "../guest/protocol.ts";
import type { Module } from "../program/module.ts";
import { UNDEFINED } from "../values/value.ts";

/** What stands in for a value whose type neither a test nor the code tells. */
export type Blind = "number" | "string";

/** What a value may be. `any` was not declared, `opaque` has a type that Veto cannot read, and `blind` needs a guess. */
export type Shape =
  | { is: "any" | "opaque" | "blind" | "string" | "number" | "float" | "boolean" | "function" }
  | { is: "literal"; value: Value }
  | { is: "list"; item: Shape }
  | { is: "record"; fields: Map<string, Field>; rest?: Shape; isObject?: boolean }
  | { is: "union"; options: Shape[] };

export interface Field {
  shape: Shape;
  isOptional: boolean;
}

export const ANY: Shape = { is: "any" };
export const OPAQUE: Shape = { is: "opaque" };
const MAX_DEPTH = 8;

const SIMPLE = new Map<string, Shape>([
  ...["string", "str"].map((name) => [name, { is: "string" }] as const),
  ...["number", "int"].map((name) => [name, { is: "number" }] as const),
  ...["boolean", "bool"].map((name) => [name, { is: "boolean" }] as const),
  ...["any", "unknown", "Any", "object", "dict"].map((name) => [name, ANY] as const),
  ...["null", "None"].map((name) => [name, { is: "literal", value: null }] as const),
  ["float", { is: "float" }],
  ["list", { is: "list", item: ANY }],
  ["undefined", { is: "literal", value: UNDEFINED }],
]);

/** The value of a literal, if the node is one. */
export function literalAt(given: Node | undefined): Value | undefined {
  if (!given) return undefined;
  const { role, text, type, parts } = unwrapped(given);
  if (/^(true|false)$/i.test(type)) return /true/i.test(type);
  if (type === "null" || type === "none") return null;
  if (role === "number" || (/^unary/.test(type) && text.startsWith("-") && parts[0]?.role === "number")) {
    const number = Number(text.replace(/[_n]/g, ""));
    return Number.isFinite(number) ? number : undefined;
  }
  if (role !== "string" || parts.some((part) => /interpolation|substitution/.test(part.type))) return undefined;
  const [, prefix = "", , content = ""] = /^(\w*)("""|'''|["'`])([\s\S]*)\2$/.exec(text) ?? [];
  return /r/i.test(prefix) ? content : unescaped(content);
}

export function unescaped(text: string): string {
  const named: Record<string, string> = { n: "\n", r: "\r", t: "\t", 0: "\0", f: "\f", v: "\v" };
  return text.replace(/\\(?:x(\w\w)|u(\w{4})|([^\n]))/g, (whole, byte, unit, char) => {
    if (char === undefined) return String.fromCharCode(Number.parseInt(byte ?? unit, 16));
    return named[char] ?? (/[\\"'`]/.test(char) ? char : whole);
  });
}

/** Reads the types of TypeScript and the annotations of Python. */
export class Types {
  readonly #declared = new Map<string, Node>();

  constructor(modules: Module[]) {
    for (const { node } of modules.flatMap(({ declarations }) => declarations)) {
      const inner =
        node.get("declaration") ?? node.get("definition") ?? (node.parts[0]?.get("right") ? node.parts[0] : node);
      const name = (inner?.get("name") ?? inner?.get("left"))?.text;
      const isType = /^(interface|type_alias|enum)_declaration$|^(assignment|class_definition)$/.test(
        inner?.type ?? "",
      );
      if (inner && name && isType && !this.#declared.has(name)) this.#declared.set(name, inner);
    }
  }

  shape(node: Node | undefined, depth = 0): Shape {
    if (!node) return ANY;
    if (depth > MAX_DEPTH) return OPAQUE;
    const inner = (part: Node | undefined): Shape => this.shape(part, depth);
    const deeper = (part: Node | undefined): Shape => this.shape(part, depth + 1);
    const { type, parts, text } = node;
    const known = SIMPLE.get(text);
    if (known) return known;
    const value = literalAt(node);
    if (value !== undefined) return { is: "literal", value };
    if (/^(type|type_annotation|(parenthesized|readonly|literal)_type)$/.test(type)) return inner(parts[0]);
    if (/^(union_type|binary_operator)$/.test(type)) return union(parts.map(inner));
    if (type === "array_type") return { is: "list", item: deeper(parts[0]) };
    if (type === "function_type") return { is: "function" };
    if (/^(object_type|interface_body)$/.test(type)) return this.#record(parts, depth + 1);
    if (type === "intersection_type") return merged(parts.map(inner));
    if (type === "generic_type") return generic(parts[0]?.text, (parts[1]?.parts ?? []).map(deeper));
    if (type === "subscript") return generic(parts[0]?.text, parts.slice(1).map(deeper));
    return this.#named(this.#declared.get(text), depth + 1);
  }

  #named(declaration: Node | undefined, depth: number): Shape {
    const value = declaration?.get("value") ?? declaration?.get("right");
    if (value) return this.shape(value, depth);
    const body = declaration?.get("body");
    if (!declaration || !body) return OPAQUE;
    if (declaration.type === "enum_declaration") {
      return union(
        body.parts.map((member, index) => ({ is: "literal", value: literalAt(member.get("value")) ?? index })),
      );
    }
    if (declaration.type === "class_definition") {
      const isDict = declaration.get("superclasses")?.text.includes("TypedDict");
      return {
        ...this.#record(
          body.parts.flatMap(({ parts }) => parts.slice(0, 1)),
          depth,
        ),
        isObject: !isDict,
      };
    }
    const parents = declaration.parts.find(({ type }) => type === "extends_type_clause")?.parts ?? [];
    return merged([body, ...parents].map((part) => this.shape(part, depth)));
  }

  #record(members: Node[], depth: number): Shape & { is: "record" } {
    const record: Shape = { is: "record", fields: new Map() };
    for (const member of members) {
      const name = (member.get("name") ?? member.get("left"))?.text.replace(/["']/g, "");
      const shape: Shape =
        member.type === "method_signature" ? { is: "function" } : this.shape(member.get("type"), depth);
      if (member.type === "index_signature") record.rest = shape;
      else if (name) record.fields.set(name, { shape, isOptional: member.children.some(({ type }) => type === "?") });
    }
    return record;
  }
}

export const union = (shapes: Shape[]): Shape => ({
  is: "union",
  options: shapes.flatMap((shape) => (shape.is === "union" ? shape.options : shape)),
});

function merged(shapes: Shape[]): Shape {
  const records = shapes.filter((shape) => shape.is === "record");
  if (records.length === 0) return OPAQUE;
  return { ...records[0], is: "record", fields: new Map(records.toReversed().flatMap(({ fields }) => [...fields])) };
}

function generic(fullName: string | undefined, parameters: Shape[]): Shape {
  const [first = ANY, second = ANY] = parameters;
  const name = fullName?.split(".").at(-1) ?? "";
  if (/^((Readonly)?Array|[Ll]ist|Sequence|Iterable)$/.test(name)) return { is: "list", item: first };
  if (/^(Record|[Dd]ict|Mapping)$/.test(name)) {
    return first.is === "string" || first.is === "any" ? { is: "record", fields: new Map(), rest: second } : OPAQUE;
  }
  if (name === "Optional") return union([first, { is: "literal", value: null }]);
  if (name === "Union" || name === "Literal") return union(parameters);
  if (name === "Callable") return { is: "function" };
  if (name === "Readonly") return first;
  if (name !== "Partial" || first.is !== "record") return OPAQUE;
  return { ...first, fields: new Map([...first.fields].map(([key, { shape }]) => [key, { shape, isOptional: true }])) };
}
