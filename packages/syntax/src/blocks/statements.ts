import { labelOf } from "../functions.ts";
import type { Outline } from "../mutants/outline.ts";
import { isName } from "../mutants/shapes.ts";
import { isFunction, type Node, unwrapped } from "../tree.ts";

/** The statements outside any function, those of classes and modules too. A class comes before its own. */
export function outerStatements({ root, language }: Outline): Node[] {
  const found: Node[] = [];
  const pending = root.parts.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    const isWrapper = language.declarations.wrappers.test(node.type) && !node.get("source") && !isList(node);
    if (!isWrapper) found.push(node);
    const inner = isWrapper ? node : node.role === "class" ? node.get("body") : undefined;
    for (const part of inner?.parts.toReversed() ?? []) pending.push(part);
  }
  return found;
}

/** As in `export { a, b }` and `export default a`. */
const isList = (node: Node): boolean => node.parts[0]?.type === "export_clause" || node.get("value") !== undefined;

/** The parts of a statement that give a name its value: itself, or each of `a = 1, b = 2`. */
function declarators(statement: Node): Node[] {
  const inner = statement.parts.filter(({ type }) => /declarator$|_spec$|^assignment(_expression)?$/.test(type));
  return inner.length > 0 ? inner : [statement];
}

/** The names that a statement declares or assigns. */
export function namesDeclaredBy(statement: Node): string[] {
  const label = labelOf(statement);
  if (label !== undefined) return [label];
  return declarators(statement).flatMap((declarator) => {
    const target = declarator.get("name") ?? declarator.get("left") ?? declarator.get("property");
    return target ? [isName(target) ? target.text : target.brief] : [];
  });
}

/** Whether it does nothing but give functions their names. */
export function definesFunction(statement: Node): boolean {
  if (isFunction(statement)) return true;
  return declarators(statement).every((declarator) => {
    const value = declarator.get("value") ?? declarator.get("right");
    return value !== undefined && isFunction(unwrapped(value));
  });
}
