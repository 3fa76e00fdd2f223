// Rewrites what sucrase would turn into broken code. The program stays the same, and so do the numbers of its lines.
import { child, edited, type Node, parse, type Source, textAt } from "@veto/syntax";

const MAY_HAVE_ODD_FIELD = [/\bclass\b/, /\b(get|set|static)\s*[!?:]/];
const MAY_PASS_ON_TYPE = [/\b(import\s+type\b|type\s+[\w$]+\s*(,|\}|as\b))/, /\bexport\s*\{/];

/** For TypeScript. */
export async function spelledOut(source: Source): Promise<string> {
  const { text } = source;
  const isSuspect = [MAY_HAVE_ODD_FIELD, MAY_PASS_ON_TYPE].some((signs) => signs.every((sign) => sign.test(text)));
  const nodes = (isSuspect && (await parse(source))?.downward) || [];
  // Once its type is gone, a field named `get`, `set` or `static` would modify the member after it.
  const fields = nodes.filter(({ type }) => type === "public_field_definition");
  return edited(text, [
    ...fields.map(({ end }) => ({ start: end, end, text: ";" })),
    ...typesExportedAsValues(nodes).map(({ start }) => ({ start, end: start, text: "type " })),
  ]);
}

/** Such as the second `T` in `import type { T } from "./t"; export { T }`. */
function typesExportedAsValues(nodes: Node[]): Node[] {
  const imported = nodes.filter((node) => node.type === "identifier" && isImportedType(node));
  const types = new Set(imported.map(({ text }) => text));
  return nodes.filter((node) => {
    if (node.type !== "export_specifier" || !types.has(textAt(node, "name"))) return false;
    const statement = node.parent?.parent;
    return !statement?.get("source") && !saysType(node) && !saysType(statement);
  });
}

function isImportedType(name: Node): boolean {
  const { parent } = name;
  if (name.field === "name" && parent?.get("alias")) return false;
  for (let node = parent; node?.type.includes("import"); node = node.parent) if (saysType(node)) return true;
  return false;
}

const saysType = (node: Node | undefined): boolean => child(node, "type") !== undefined;

/** Sucrase reads a name where `export { name }` stands, so a list that comes before a declaration moves to the end. */
export async function withExportsLast(source: Source): Promise<string> {
  const { text } = source;
  const first = text.search(/\bexport\s*\{[^{}]*\}(?!\s*from\b)/);
  if (first < 0 || !/\b(const|let|var|class)\b/.test(text.slice(first))) return text;
  const nodes = (await parse(source))?.downward ?? [];
  const declared = new Map(nodes.filter(isTopVariable).map((node) => [textAt(node, "name"), node.start]));
  const isEarly = (node: Node): boolean => (declared.get(textAt(node, "name")) ?? 0) > node.start;
  const early = nodes.filter((node) => node.type === "export_specifier" && isEarly(node));
  const lists = [...new Set(early.flatMap(({ parent }) => parent?.parent ?? []))].filter((it) => !it.get("source"));
  const gaps = lists.map(({ start, end, text }) => ({ start, end, text: `;${text.replace(/.+/g, "")}` }));
  return [edited(text, gaps), ...lists.map((list) => list.text)].join("\n;");
}

const isTopVariable = ({ type, scope }: Node): boolean =>
  !scope && (type === "variable_declarator" || type === "class_declaration");
