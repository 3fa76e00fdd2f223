import { labelOf } from "../functions.ts";
import type { Node } from "../tree.ts";
import { type KeyedTrick, quoted, type Reading, trickAt } from "./trick.ts";

const hiding = (node: Node, key: string, message: string): KeyedTrick => ({
  ...trickAt("hides_code", node, key, message),
  endLine: node.line,
  tool: "types",
});

export function castsToAny({ outline, nodes, spell }: Reading): KeyedTrick[] {
  return nodes
    .filter(outline.language.declarations.castsToAny)
    .map((node) => hiding(node, `any ${spell(node)}`, `${quoted(node.brief)} hides code from the type checker.`));
}

const typeOf = (node: Node): Node | undefined =>
  node.get("type") ?? node.get("return_type") ?? (node.role === "type" ? node.get("value") : undefined);

function nameOf(node: Node): string | undefined {
  const name = node.get("name") ?? node.get("pattern") ?? node.get("left");
  return labelOf(node) ?? (name ?? (node.type === "typed_parameter" ? node.parts[0] : undefined))?.brief;
}

/** What has a type, written or inferred, by its name and those around it. */
function typedByPlace({ outline }: Reading): Map<string, Node> {
  const places = new Map<Node | undefined, string>();
  const typed = new Map<string, Node>();
  for (const node of outline.downward) {
    const name = node.parts.length > 0 ? nameOf(node) : undefined;
    const place = `${places.get(node.parent) ?? ""}${name === undefined ? "" : `/${name}`}`.slice(-300);
    places.set(node, place);
    const isInferred = node.type === "variable_declarator" || (node.role === "function" && node.get("body"));
    if (name !== undefined && (typeOf(node) || isInferred)) typed.set(place, node);
  }
  return typed;
}

/** The names that had a stricter type than `any` before. New code may be as loose as it likes. */
export function loosenedTypes(before: Reading, after: Reading): KeyedTrick[] {
  const { anyType } = after.outline.language.declarations;
  if (after.outline.table !== before.outline.table || after.outline.root.text.search(anyType) < 0) return [];
  const count = (node: Node): number => typeOf(node)?.brief.match(anyType)?.length ?? 0;
  const old = typedByPlace(before);
  return [...typedByPlace(after)].flatMap(([place, node]) => {
    const [former, type] = [old.get(place), typeOf(node)];
    // In Python, what had no annotation was not checked before either.
    if (!former || !type || count(node) <= count(former) || (former.type === "function_definition" && !typeOf(former)))
      return [];
    const message = `The type of ${quoted(nameOf(node) ?? "")} is loosened to ${quoted(type.brief.replace(/^: /, ""))}.`;
    return hiding(type, place, message);
  });
}
