import type { EditedFile } from "../edited-file.ts";
import { unmatched } from "../group.ts";
import { keyOf } from "../key.ts";
import { languageOf } from "../languages/list.ts";
import { type Outline, outlineOf } from "../mutants/outline.ts";
import { type Files, type Source, wordsIn } from "../source.ts";
import { descendantsOf, isString, marksBefore, type Node } from "../tree.ts";
import { isDocstring, isPlainLogging } from "./asides.ts";
import { definesFunction, namesDeclaredBy, outerStatements } from "./statements.ts";

type Ignores = (node: Node) => boolean;

/**
 * Says why an edit of a source file cannot alter what the program does, if that is so. `head` is the tree that it
 * leads to.
 */
export async function whyCodeIsInert(file: EditedFile, head: Files): Promise<string | undefined> {
  const [old, now] = [file.before && (await outlineOf(file.before)), await outlineOf(file.after)];
  if (file.unread || !old || !now || old.isBroken || now.isBroken || old.table !== now.table) return undefined;
  if (linesOutsideCode(file) || directivesIn(old) !== directivesIn(now)) return undefined;
  const isSame = (ignores: Ignores): boolean => meaningOf(old, ignores) === meaningOf(now, ignores);
  const { isErased } = now.language.declarations;

  const isType: Ignores = (node) => isProse(node) || isErased(node);
  if (isSame((node) => isType(node) || isPlainLogging(node))) {
    if (isSame(isProse)) return "it alters only comments and layout";
    if (isLooser(old, now)) return undefined;
    return isSame(isType) ? "it alters only types, which get no looser" : "it alters only what is logged";
  }
  const dead = await deadCodeRemoved(file.after, old, now, head);
  const removesOnlyDead = dead.size > 0 && isSame((node) => isProse(node) || dead.has(node));
  return removesOnlyDead ? "it removes private code that nothing used" : undefined;
}

/** Whether an edit of a component also touches its template, which Veto does not parse. */
export function linesOutsideCode({ before, after }: EditedFile): boolean {
  const restOf = (source: Source | undefined): string =>
    (source && languageOf(source.path)?.readerFor(source)?.rest.replace(/\s+/g, " ").trim()) ?? "";
  return restOf(before) !== restOf(after);
}

/** Some compilers end a comment where the parser does not. */
const ODD_LINE_END = /\r(?!\n|$)|[\u2028\u2029]/;

function directivesIn({ comments, language }: Outline): string {
  const directives = comments.filter((it) => ODD_LINE_END.test(it.text) || language.declarations.isDirective(it));
  return directives.map(({ text, previous }) => `${previous?.brief.slice(0, 40)}\0${text.trimEnd()}`).join("\n");
}

/** A docstring that holds a doctest is a test. */
const isProse: Ignores = (node) => isDocstring(node) && !node.text.includes(">>>");

function isLayout({ type, previous, parent, start, end }: Node, following: Node | undefined): boolean {
  if (start === end) return true;
  if (/^(token_tree|subscript)$/.test(parent?.type ?? "")) return false;
  if (parent?.role === "wrapper") return type === "(" || type === ")";
  return type === ";" || (type === "," && previous?.isNamed === true && /^[)\]}]$/.test(following?.type ?? ""));
}

/** Equal for two files whose trees are, but for layout and what is ignored. */
function meaningOf({ root, upward }: Outline, ignores: Ignores): string | undefined {
  const meanings = new Map<Node, string>();
  for (const node of upward) {
    const { type, role, children } = node;
    if (ignores(node)) continue;
    const kept = children.filter((child, index) => meanings.has(child) && !isLayout(child, children[index + 1]));
    const [sole, second] = kept;
    const parts = kept.map((child) => (child.isNamed ? child.field : "") + meanings.get(child));
    if (isString(node)) meanings.set(node, keyOf("string", [JSON.stringify(withOneQuote(node.text))]));
    else if (children.length === 0 && node !== root) meanings.set(node, JSON.stringify(node.text));
    // Parentheses, a cast, and a parameter that has lost its type are what they hold.
    else if (sole && !second && (role === "wrapper" || type === "typed_parameter"))
      meanings.set(node, meanings.get(sole) ?? "");
    else meanings.set(node, keyOf(type.replace("typed_default", "default"), parts));
  }
  return meanings.get(root);
}

const withOneQuote = (text: string): string => text.replaceAll("\r\n", "\n").replace(/^(\w*)'([^'"]*)'$/, '$1"$2"');

function isLooser(old: Outline, now: Outline): boolean {
  const { isErased, anyType } = now.language.declarations;
  const count = ({ downward }: Outline, matches: Ignores): number => downward.filter(matches).length;
  const isAny: Ignores = (node) => node.children.length === 0 && node.text.search(anyType) >= 0;
  const isTyped: Ignores = (node) =>
    node.field === "type" && isErased(node) && /parameter/.test(node.parent?.type ?? "");
  const isUntyped: Ignores = (node) =>
    /parameters$/.test(node.parent?.type ?? "") && node.isNamed && !node.parts.some(isTyped);
  const isCast: Ignores = (node) =>
    /^(as|non_null)_expression$/.test(node.type) && node.children.at(-1)?.type !== "const";
  return [isAny, isUntyped, isCast].some((matches) => count(now, matches) > count(old, matches));
}

/** The old statements that are gone and that nothing can miss, with the imports that only they used. */
async function deadCodeRemoved({ path, text }: Source, old: Outline, now: Outline, head: Files): Promise<Set<Node>> {
  const { privateTo, kindOf } = old.language.declarations;
  const words = wordsIn(text);
  const [gone] = unmatched(outerStatements(old), outerStatements(now), ({ text }) => text);
  const dead = new Set<Node>();
  for (const statement of gone) {
    const names = namesDeclaredBy(statement);
    const scopes = names.map((name) => (words.has(name.replace("#", "")) ? undefined : privateTo(statement, name)));
    if (names.length === 0 || scopes.includes(undefined) || mayHaveEffect(statement)) continue;
    if (!scopes.includes("project") || !(await isMentioned(names, path, head))) dead.add(statement);
  }
  const deadWords = wordsIn([...dead].map((statement) => statement.text).join("\n"));
  for (const statement of gone.filter((it) => kindOf(it) === "import")) {
    const own = [...wordsIn(statement.text)].filter((word) => !words.has(word));
    if (own.some((word) => deadWords.has(word))) dead.add(statement);
  }
  return dead;
}

/** A decorator may register what it marks, and a value may be made by a call. */
function mayHaveEffect(statement: Node): boolean {
  const outside = descendantsOf(statement).filter(({ scope }) => scope === statement.scope);
  if (marksBefore(statement).length > 0 || statement.brief.includes("@")) return true;
  return (
    !definesFunction(statement) && outside.some(({ role, type }) => role === "call" || /^new_|creation/.test(type))
  );
}

async function isMentioned(names: string[], path: string, head: Files): Promise<boolean> {
  for (const other of await head.mentioning(names)) {
    if (other === path || /\.(md|rst|txt)$/.test(other)) continue;
    const text = await head.text(other);
    if (text === undefined || names.some((name) => wordsIn(text).has(name))) return true;
  }
  return false;
}
