import { definesFunction, namesDeclaredBy, outerStatements } from "../blocks/statements.ts";
import { type Edit, edited, replace } from "../edit.ts";
import type { EditedFile } from "../edited-file.ts";
import { pathTo } from "../functions.ts";
import { groupBy } from "../group.ts";
import { type Outline, outlineOf } from "../mutants/outline.ts";
import { isName, isVariable, Shapes } from "../mutants/shapes.ts";
import type { Source } from "../source.ts";
import { ancestorsOf, descendantsOf, isFunction, type Node } from "../tree.ts";

export interface RenamedName {
  from: string;
  to: string;
  /** The name by which other files reach it: its own, or its class's. Undefined if other packages cannot. */
  exportedAs: string | undefined;
}

const wordsIn = ({ downward }: Outline): Set<string> => new Set(downward.filter(isName).map(({ text }) => text));

/** The functions, classes and values of a file that have only got another name, or another name and body. */
export async function renamesIn({ before, after }: EditedFile): Promise<RenamedName[]> {
  const [old, now] = [before && (await outlineOf(before)), await outlineOf(after)];
  if (!old || !now) return [];
  const [gone, fresh] = [declaredOnlyIn(old, now), declaredOnlyIn(now, old)];
  const renamed = new Set([...gone, ...fresh].map(({ name }) => name));
  const keysIn = (outline: Outline): ((statement: Node) => string[]) => {
    const shapes = new Shapes(outline, { renamed, ignored: outline.inert, renamesLocals: true });
    return (statement) => {
      const functions = descendantsOf(statement).filter((node) => isFunction(node) && outline.names.has(node));
      const bodies = functions.map((fn) => shapes.of([fn.get("body")]));
      const parameters = definesFunction(statement) ? functions[0]?.get("parameters")?.brief : undefined;
      return [`${shapes.of([statement])} ${bodies.join()}`, ...(parameters ? [parameters] : [])];
    };
  };
  const [oldKeys, newKeys] = [keysIn(old), keysIn(now)];
  const [rivals, candidates] = [
    groupBy(gone, (it) => oldKeys(it.statement)),
    groupBy(fresh, (it) => newKeys(it.statement)),
  ];
  const { isExported } = old.language.declarations;
  return gone.flatMap(({ name, statement }) => {
    const key = oldKeys(statement).find((it) => rivals.get(it)?.length === 1 && candidates.get(it)?.length === 1);
    const to = key && candidates.get(key)?.[0]?.name;
    const exportedAs = isExported(statement, name) ? (pathTo(statement)[0] ?? name) : undefined;
    return to ? { from: name, to, exportedAs } : [];
  });
}

/** What one version declares, and the other does not. */
function declaredOnlyIn(one: Outline, other: Outline): { name: string; statement: Node }[] {
  const declared = (outline: Outline): { name: string; statement: Node }[] =>
    outerStatements(outline)
      .filter((statement) => outline.language.declarations.kindOf(statement) === "value")
      .flatMap((statement) =>
        namesDeclaredBy(statement).map((name) => ({ name: name.replace(/^.*\./, ""), statement })),
      );
  const known = new Set(declared(other).map(({ name }) => name));
  return declared(one).filter(({ name }) => /^[\w$]+$/.test(name) && !known.has(name));
}

/** Whether a file calls or imports something of one of these names. */
export async function usesAny(source: Source, names: Set<string>): Promise<Set<string>> {
  const outline = await outlineOf(source);
  if (!outline) return names;
  const isUse = (node: Node): boolean => isCallee(node) || isImported(node) || isMemberOfModule(node, outline);
  return new Set(
    outline.downward.filter((node) => isName(node) && names.has(node.text) && isUse(node)).map(({ text }) => text),
  );
}

const MOCKS = /\b(patch(\.object)?|spyOn|spy|stub|method|[sg]etattr)$/;
const STRING_CONTENT = /^string_(content|fragment)$/;

function isCallee(name: Node): boolean {
  const callee = name.next || name.parent?.role === "call" ? name : name.parent;
  return callee?.parent?.role === "call" && /^(function|name)$/.test(callee.field);
}

function isImported(name: Node): boolean {
  const isImport = ({ type, brief }: Node): boolean =>
    /^(import|use)_/.test(type) || (type === "variable_declarator" && /= ?(await )?(require|import)\(/.test(brief));
  return ancestorsOf(name).slice(-4).some(isImport);
}

const importedNames = new WeakMap<object, Set<string>>();

function isMemberOfModule({ parent, next }: Node, tree: Pick<Outline, "downward">): boolean {
  const modules =
    importedNames.get(tree) ??
    new Set(tree.downward.filter((it) => isName(it) && isImported(it)).map(({ text }) => text));
  importedNames.set(tree, modules);
  return (
    !next && parent?.parts.length === 2 && parent.children[1]?.type === "." && modules.has(parent.parts[0]?.text ?? "")
  );
}

/** The text of a base's test file, with new names for what it calls and imports. The keys of its data stay. */
export async function followRenames(source: Source, renames: ReadonlyMap<string, string>): Promise<string> {
  const tree = renames.size > 0 ? await outlineOf(source) : undefined;
  if (!tree) return source.text;
  const taken = wordsIn(tree);
  const renamed = (name: string): string | undefined =>
    taken.has(renames.get(name) ?? "") ? undefined : renames.get(name);
  const edits = tree.downward.flatMap((node): Edit | [] => {
    if (STRING_CONTENT.test(node.type)) {
      const to =
        MOCKS.test(node.parent?.parent?.parent?.get("function")?.brief ?? "") &&
        renamed(node.text.replace(/^.*\./, ""));
      return to
        ? replace(
            node,
            node.text.replace(/[^.]*$/, () => to),
          )
        : [];
    }
    const to = isName(node) && renamed(node.text);
    if (!to) return [];
    if (node.type.startsWith("shorthand_") && !isImported(node)) return replace(node, `${node.text}: ${to}`);
    const isUse =
      isVariable(node) ||
      node.type === "type_identifier" ||
      isCallee(node) ||
      isImported(node) ||
      isMemberOfModule(node, tree);
    return isUse ? replace(node, to) : [];
  });
  return edited(source.text, edits);
}
