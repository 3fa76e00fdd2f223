import { type Node, operationOf, unwrapped } from "@veto/syntax";
import { nodesIn } from "../program/module.ts";
import { ANY, type Field, literalAt, type Shape, type Types } from "./shapes.ts";

export interface Parameter extends Field {
  name: string;
  /** It takes all the arguments that are left. */
  isRest: boolean;
  /** Its declared shape, or else what the function's use of it suggests. */
  guess: Shape;
}

const STRING_MEMBERS =
  /^(trim\w*|to(Lower|Upper)Case|(starts|ends)[Ww]ith|split\w*|replace\w*|char\w*At|sub(str|string)|match\w*|pad\w+|[lr]?strip|lower|upper|title|encode|isdigit|normalize)$/;
const LIST_MEMBERS = /^(map|filter|reduce|forEach|some|every|find\w*|flat\w*|sort|toSorted|join|push|append|extend)$/;
const NUMBER_MEMBERS = /^to(Fixed|Precision)$/;
const EITHER_MEMBERS = /^(length|slice|includes|indexOf|concat|at)$/;
const FLAG_NAME = /^(is|has|should)[A-Z_]/;
const BLIND: Shape = { is: "blind" };
const MAX_DEPTH = 3;

export function parametersOf(callable: Node, types: Types): Parameter[] {
  const single = callable.get("parameter");
  const nodes = (single ? [single] : (callable.get("parameters")?.parts ?? [])).filter(
    ({ type, text }) => !/_separator$|^dictionary_splat/.test(type) && !/^(self|cls|this\b.*|\*\*.*)$/.test(text),
  );
  const uses = nodesIn(callable.get("body"));
  return nodes.map((node) => {
    const pattern =
      node.get("pattern") ??
      node.get("left") ??
      node.get("name") ??
      (node.type === "typed_parameter" ? node.parts[0] : node) ??
      node;
    const fallback = node.get("value") ?? node.get("right");
    const isRest = /^(rest|list_splat)_pattern$/.test(pattern.type);
    const name = pattern.text.replace(/^[.*]+/, "");
    const declared = types.shape(node.get("type"));
    const shape = isRest && declared.is === "list" ? declared.item : declared;
    // A default that names a function is a way to bind it early, and no offer to pass another.
    const isBinding = fallback?.type === "attribute";
    const guess = shape.is === "any" && !isBinding ? guessFor(pattern, fallback, uses) : shape;
    return {
      name,
      shape,
      guess,
      isRest,
      isOptional: isRest || fallback !== undefined || node.type === "optional_parameter",
    };
  });
}

function guessFor(pattern: Node, fallback: Node | undefined, uses: Node[], depth = 0): Shape {
  const value = literalAt(fallback);
  if (typeof value === "string" || typeof value === "boolean")
    return { is: typeof value === "string" ? "string" : "boolean" };
  if (typeof value === "number") return { is: Number.isInteger(value) ? "number" : "float" };
  if (pattern.type !== "object_pattern") {
    const guess = guessByUse(
      uses.filter(({ type, text }) => type === "identifier" && text === pattern.text),
      uses,
      depth,
    );
    if (value === null)
      return { is: "union", options: [{ is: "literal", value }, ...(guess === BLIND ? [] : [guess])] };
    return guess === BLIND && fallback ? ANY : guess;
  }
  const fields = pattern.parts.map((part): [string, Field] => {
    const [key, given] = [part.get("key") ?? part.get("left") ?? part, part.get("right")];
    return [
      key.text,
      { shape: guessFor(part.get("value") ?? key, given, uses, depth + 1), isOptional: given !== undefined },
    ];
  });
  return { is: "record", fields: new Map(fields) };
}

/** `nodes` are the places where the value is used, and `uses` all the nodes of the function. */
export function guessByUse(nodes: Node[], uses: Node[], depth = 0): Shape {
  const members = new Map<string, Node[]>();
  let isObject = false;
  const hints: Shape[] = [];
  const itemNamed = (item: Node | undefined): Shape => ({
    is: "list",
    item: item && depth < MAX_DEPTH ? guessFor(item, undefined, uses, depth + 1) : BLIND,
  });
  for (const node of nodes) {
    const { parent, field } = node;
    if (!parent) continue;
    const member = memberAt(node);
    if (member && LIST_MEMBERS.test(member.name) && parent.field === "function") {
      const callback = parent.parent?.get("arguments")?.parts[0];
      const items = callback?.get("parameters")?.parts ?? [callback?.get("parameter")];
      hints.push(itemNamed(items[member.name === "reduce" ? 1 : 0]));
    } else if (member && STRING_MEMBERS.test(member.name)) hints.push({ is: "string" });
    else if (member && NUMBER_MEMBERS.test(member.name)) hints.push({ is: "number" });
    else if (member && !EITHER_MEMBERS.test(member.name)) {
      members.set(member.name, [...(members.get(member.name) ?? []), member.node]);
      isObject ||= member.node.type === "attribute";
    } else if (field === "right" && /^for_/.test(parent.type)) hints.push(itemNamed(parent.get("left")));
    else if (parent.type === "spread_element" && parent.parent?.type === "array") hints.push(itemNamed(undefined));
    else if (!member && /^subscript/.test(parent.type) && /^(object|value)$/.test(field) && depth < MAX_DEPTH) {
      hints.push({ is: "list", item: guessByUse([parent], uses, depth + 1) });
    } else if (field === "function") hints.push({ is: "function" });
    else hints.push(...guessByOperation(node));
  }
  const list = hints.some(({ is }) => is === "string") ? undefined : hints.find(({ is }) => is === "list");
  if (list || members.size === 0 || depth >= MAX_DEPTH) return list ?? hints.find(({ is }) => is !== "list") ?? BLIND;
  const fields = [...members].map(([name, found]): [string, Field] => {
    return [name, { shape: guessByUse(found, uses, depth + 1), isOptional: false }];
  });
  return { is: "record", fields: new Map(fields), isObject };
}

/** The field that is read of a node, as in `node.name`, `node["name"]` and Python's `node.get("name")`. */
export function memberAt({ parent, field }: Node): { name: string; node: Node } | undefined {
  if (!parent || !/^(object|value)$/.test(field)) return undefined;
  const name = (parent.get("property") ?? parent.get("attribute"))?.text;
  const call = parent.type === "attribute" && name === "get" ? parent.parent : undefined;
  const key = literalAt(call ? call.get("arguments")?.parts[0] : (parent.get("index") ?? parent.get("subscript")));
  if (typeof key === "string") return { name: key, node: call ?? parent };
  return name === undefined ? undefined : { name, node: parent };
}

function guessByOperation(node: Node): Shape[] {
  let outer = node;
  while (outer.parent?.role === "wrapper") outer = outer.parent;
  const { parent } = outer;
  const firstCase = parent?.type === "switch_statement" ? parent.get("body")?.parts[0]?.get("value") : undefined;
  const operation = parent && operationOf(parent);
  const other = firstCase ?? (operation && unwrapped(operation.left === outer ? operation.right : operation.left));
  const value = literalAt(other);
  if (typeof value === "string" && operation?.operator.text !== "%") return [{ is: "string" }];
  if (typeof value === "number" || /^([-*/<>]|[<>]=|\/\/|\*\*)$/.test(operation?.operator.text ?? ""))
    return [{ is: "number" }];
  const isTested = outer.field === "condition" || /^(not |!)/.test(parent?.brief ?? "");
  return isTested && (FLAG_NAME.test(node.text) || node.type !== "identifier") ? [{ is: "boolean" }] : [];
}
