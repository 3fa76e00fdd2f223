import { isFunction, type Node, parse, type Source, type Tree, unwrapped } from "@veto/syntax";

/** A statement at the top of a file. */
export interface Declaration {
  node: Node;
  names: string[];
  /** `link` only imports, exports or declares types. */
  kind: "function" | "class" | "value" | "link" | "statement";
}

export interface Export {
  /** Empty for a CommonJS module that is itself a function. */
  keys: string[];
  /** Its name in the file, if it has one. */
  local: string | undefined;
  /** The function, the class or the expression. */
  node: Node;
}

export interface Module extends Source {
  tree: Tree;
  declarations: Declaration[];
  exports: Export[];
}

const NAME = /identifier(_pattern)?$/;
const COMMON_JS = /^(?:module\.exports|exports(?=\.))(?:\.([\w$]+))?$/;

export async function readModule(source: Source | undefined): Promise<Module | undefined> {
  const tree = source && (await parse(source));
  if (!source || !tree) return undefined;
  const isPython = source.path.endsWith(".py");
  const declarations = tree.root.parts.map(isPython ? pythonDeclaration : scriptDeclaration);
  const exports = isPython ? declarations.flatMap(pythonExports) : scriptExports(declarations);
  return { ...source, tree, declarations, exports };
}

export function nodesIn(node: Node | undefined): Node[] {
  const nodes = node ? [node] : [];
  for (const each of nodes) for (const part of each.parts) nodes.push(part);
  return nodes;
}

export const namesIn = (node: Node | undefined): string[] =>
  nodesIn(node).flatMap(({ type, text }) => (NAME.test(type) ? text : []));

export const isImport = ({ kind, node }: Declaration): boolean =>
  kind === "link" && /^(import|from)\b|\brequire\(/.test(node.brief) && !/^(export|module\.exports)/.test(node.brief);

export const kindOfNode = (node: Node): "function" | "class" | "value" =>
  isFunction(node) ? "function" : node.role === "class" ? "class" : "value";

function pythonDeclaration(node: Node): Declaration {
  const inner = node.get("definition") ?? (node.type === "expression_statement" ? node.parts[0] : node) ?? node;
  if (/import|^string$/.test(inner.type)) return { node, names: [], kind: "link" };
  if (inner.type === "assignment") return { node, names: namesIn(inner.get("left")), kind: "value" };
  const name = /_definition$/.test(inner.type) ? inner.get("name")?.text : undefined;
  return name ? { node, names: [name], kind: kindOfNode(inner) } : { node, names: [], kind: "statement" };
}

function pythonExports({ node, names }: Declaration): Export[] {
  const inner = node.get("definition") ?? node.parts[0]?.get("right") ?? node;
  return names.filter((name) => !name.startsWith("_")).map((name) => ({ keys: [name], local: name, node: inner }));
}

/** The names that a statement declares, each with what it stands for. */
export function bindingsIn(statement: Node): { name: string; node: Node }[] {
  const inner = statement.get("declaration") ?? statement;
  if (/^(lexical|variable)_declaration$/.test(inner.type)) {
    return inner.parts.flatMap((declarator) => {
      const value = declarator.get("value");
      return namesIn(declarator.get("name")).map((name) => ({ name, node: value ? unwrapped(value) : declarator }));
    });
  }
  const name = /(function|class|enum)_declaration$/.test(inner.type) ? inner.get("name")?.text : undefined;
  return name ? [{ name, node: inner }] : [];
}

function scriptDeclaration(node: Node): Declaration {
  const bindings = bindingsIn(node);
  const [first] = bindings;
  if (first) {
    const kind = /^require\(["'][^"']*["']\)[.\w]*$/.test(first.node.brief) ? "link" : kindOfNode(first.node);
    return { node, names: bindings.map(({ name }) => name), kind };
  }
  const value = node.get("value") ?? node.parts[0]?.get("right");
  if (!value) {
    const isLink = /^(import|export|type|interface|ambient|function_signature|empty|hash_bang)/.test(node.type);
    return { node, names: [], kind: isLink || node.parts[0]?.role === "string" ? "link" : "statement" };
  }
  const left = node.parts[0]?.get("left")?.brief ?? "exports.default";
  const exported = COMMON_JS.exec(left);
  if (!exported)
    return { node, names: [left.split(/[.[]/)[0] ?? left], kind: isFunction(value) ? "function" : "statement" };
  const onlyNames = nodesIn(value).every(({ type }) => NAME.test(type) || /^(object|pair)$/.test(type));
  const keys = onlyNames || value.type !== "object" ? [] : value.parts.map(keyOfMember);
  return { node, names: exported[1] ? [exported[1]] : keys, kind: onlyNames ? "link" : kindOfNode(unwrapped(value)) };
}

const keyOfMember = (member: Node): string =>
  (member.get("key") ?? member.get("name") ?? member).text.replace(/["']/g, "");

function scriptExports(declarations: Declaration[]): Export[] {
  const bound = new Map(declarations.flatMap(({ node }) => bindingsIn(node)).map(({ name, node }) => [name, node]));
  const exported = (keys: string[], given: Node): Export[] => {
    const value = unwrapped(given);
    const local = NAME.test(value.type) ? value.text : undefined;
    const node = (local && bound.get(local)) || value;
    if (keys.length > 0 || node.type !== "object") return [{ keys, local, node }];
    return node.parts.flatMap((member) => {
      return member.type === "spread_element" ? [] : exported([keyOfMember(member)], member.get("value") ?? member);
    });
  };
  return declarations.flatMap(({ node }): Export[] => {
    const assignment = node.parts[0];
    const commonJs = COMMON_JS.exec(assignment?.get("left")?.brief ?? "");
    const value = node.get("value") ?? assignment?.get("right");
    if (commonJs && value) return exported(commonJs[1] ? [commonJs[1]] : [], value);
    if (node.type !== "export_statement" || node.get("source")) return [];
    if (node.get("value") && value) return exported(["default"], value);
    const isDefault = node.children.some(({ type }) => type === "default");
    const own = bindingsIn(node).map(({ name, node }) => ({ keys: [isDefault ? "default" : name], local: name, node }));
    const specifiers = node.parts.find(({ type }) => type === "export_clause")?.parts ?? [];
    const listed = specifiers.flatMap((specifier) => {
      const name = specifier.get("name");
      return name && bound.has(name.text) ? exported([(specifier.get("alias") ?? name).text], name) : [];
    });
    return [...own, ...listed];
  });
}

/** By name, with the constructor as `constructor`. */
export function methodsOf(holder: Node): Map<string, Node> {
  const members = holder.role === "class" ? holder.get("body")?.parts : holder.type === "object" ? holder.parts : [];
  const methods = new Map<string, Node>();
  for (const member of members ?? []) {
    const definition = member.get("definition") ?? member;
    const name = (definition.get("name") ?? definition.get("key") ?? definition.get("property"))?.text;
    const method = isFunction(definition) ? definition : definition.get("value");
    if (name && method && isFunction(method)) methods.set(name === "__init__" ? "constructor" : name, method);
  }
  return methods;
}
