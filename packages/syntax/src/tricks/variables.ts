import type { Outline } from "../mutants/outline.ts";
import { isVariable } from "../mutants/shapes.ts";
import { isFunction, type Node } from "../tree.ts";

/** Gives a node's plainest spelling. */
export type Speller = (node: Node | undefined) => string;

export interface Variables {
  /** What a name stands for, or the name after a `$` if that varies. A name that is not declared stays as it is. */
  spell(name: Node, spell: Speller): string;
}

type Meaning = ((spell: Speller) => string) | undefined;

const MAX_SCOPES = 16;
const ASSIGNMENT = /^((augmented_|compound_)?assignment\w*|update_expression|(inc|dec)_statement)$/;

export const isAssigned = (node: Node) => {
  const target = node.parent?.type === "expression_list" ? node.parent : node;
  return ASSIGNMENT.test(target.parent?.type ?? "") && target.parent?.parts[0] === target;
};

export function variablesOf({ downward, bindings }: Outline): Variables {
  const meanings = new Map<string, Meaning>();
  const keyOf = (scope: Node | undefined, name: Node) => `${scope?.start} ${name.text}`;
  const declare = (key: string, meaning: Meaning) => meanings.set(key, meanings.has(key) ? undefined : meaning);

  function declarationOf(name: Node): string | undefined {
    for (let { scope } = name, depth = 0; scope && depth < MAX_SCOPES; scope = scope.scope, depth++) {
      if (meanings.has(keyOf(scope, name))) return keyOf(scope, name);
    }
    return meanings.has(keyOf(undefined, name)) ? keyOf(undefined, name) : undefined;
  }

  const names = downward.filter(isVariable);
  for (const name of names) {
    const [imported, parent] = [importOf(name), name.parent];
    if (imported) meanings.set(keyOf(name.scope, name), () => imported);
    else if (bindings.has(name)) declare(keyOf(name.scope, name), meaningOf(name));
    else if (parent && name.field === "name" && isFunction(parent)) declare(keyOf(parent.scope, name), undefined);
  }
  for (const name of names) {
    const key = !bindings.has(name) && isAssigned(name) && declarationOf(name);
    if (key) meanings.set(key, undefined);
  }
  return {
    spell(name, spell) {
      const key = declarationOf(name);
      if (!key) return name.text;
      // Where a name is declared it stays a name, unless that is where a destructuring reads the member.
      const isDeclared =
        bindings.has(name) && !/^(object|pair|object_assignment)_pattern$/.test(name.parent?.type ?? "");
      const meaning = isDeclared ? undefined : meanings.get(key)?.(spell);
      return meaning && !/^(…|\{\}|\[\]|new [\w<>]+\(\))$|=>|^(function|lambda)\b/.test(meaning)
        ? meaning
        : `$${name.text}`;
    },
  };
}

function meaningOf(name: Node): Meaning {
  const path: string[] = [];
  let target = name;
  for (let { parent } = target; parent && path.length < MAX_SCOPES; parent = target.parent) {
    if (parent.type === "object_pattern") path.unshift((target.get("key") ?? target.parts[0] ?? target).brief);
    else if (!/^(pair|object_assignment)_pattern$/.test(parent.type) && !isSingle(parent)) break;
    target = parent;
  }
  const declares = /^(variable_declarator|assignment|(short_var|let)_declaration|(var|const)_spec|const_item)$/;
  const value =
    declares.test(target.parent?.type ?? "") && (target.parent?.get("value") ?? target.parent?.get("right"));
  return value ? (spell) => [spell(value), ...path.map((key) => key.replace(/\W/g, ""))].join(".") : undefined;
}

const isSingle = ({ type, parts }: Node) => type === "expression_list" && parts.length === 1;

/** What an import of JavaScript or Python binds this name to. */
function importOf(name: Node): string | undefined {
  let statement = name.parent;
  for (let up = 0; up < 3 && statement && !/^import_(from_)?statement$/.test(statement.type); up++) {
    statement = statement.parent;
  }
  if (!statement || !/^import_(from_)?statement$/.test(statement.type) || !name.parent) return undefined;
  const item = name.parent.type === "dotted_name" ? name.parent : name;
  const renames = /^(aliased_import|import_specifier)$/.test(item.parent?.type ?? "") ? item.parent : undefined;
  if (item.field === "module_name" || (renames?.get("alias") ?? item) !== item) return undefined;
  const member = (renames?.get("name") ?? item).brief;
  const source = statement
    .get("source")
    ?.brief.slice(1, -1)
    .replace(/^node:/, "");
  if (source === undefined) {
    const module = statement.get("module_name")?.brief;
    return module ? `${module}.${member}` : renames && member;
  }
  const module = source === "process" ? source : `require("${source}")`;
  return renames && member !== "default" ? `${module}.${member}` : module;
}
