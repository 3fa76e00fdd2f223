import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { LRUCache } from "lru-cache";
import type { Parser, TreeCursor } from "web-tree-sitter";
import { edited } from "./edit.ts";
import type { Language, Reader } from "./languages/language.ts";
import { languageOf } from "./languages/list.ts";
import type { Source } from "./source.ts";
import { isComment, isFunction, Node, type Role, type Text, type Tree } from "./tree.ts";

export interface Parsed extends Tree {
  language: Language;
  table: Reader["table"];
}

/** A longer file is generated or minified, and its tree would take hundreds of megabytes. */
export const MAX_SOURCE_CHARS = 2 ** 20;

const MAX_NODES = 150_000;
/** The parser reports its progress once in about twenty nodes, and more often while it recovers from errors. */
const MAX_PARSE_REPORTS = 20_000;

const parsers = new Map<string, Promise<Parser>>();
let runtime: Promise<typeof import("web-tree-sitter")> | undefined;

/** By path and text. Several checks of a review read the same few files, and none alters a tree. */
const recent = new LRUCache<string, Parsed>({ maxSize: 2 ** 18, sizeCalculation: (_, key) => key.length + 1024 });

/** Undefined if the language is unknown or the file exceeds a limit. */
export async function parse(source: Source): Promise<Parsed | undefined> {
  // Every walk over many files comes by here, so this is what lets a worker answer in between.
  await setImmediate();
  const language = languageOf(source.path);
  if (!language || source.text.length > MAX_SOURCE_CHARS) return undefined;
  const key = `${source.path}\0${source.text}`;
  const parsed = recent.get(key) ?? (await parseAnew(source, language));
  recent.set(key, parsed);
  return parsed;
}

async function parseAnew(source: Source, language: Language): Promise<Parsed | undefined> {
  const reader = language.readerFor(source);
  if (!reader) return undefined;
  const loading = parsers.get(reader.grammar) ?? loadParser(reader.grammar);
  parsers.set(reader.grammar, loading);
  const parser = await loading;
  let reports = 0;
  // A parser that was stopped would otherwise resume with the next text.
  parser.reset();
  // It takes a NUL for the end of the text, though a string may hold one.
  const code = reader.code.replaceAll("\0", "\x01");
  const tree = parser.parse(code, null, { progressCallback: () => ++reports > MAX_PARSE_REPORTS });
  const cursor = tree?.walk();
  try {
    if (!tree || !cursor || tree.rootNode.descendantCount > MAX_NODES) return undefined;
    const text: Text = { path: source.path, whole: reader.code, code: "", lineAt: lineFinder(code) };
    const nodes = copy(cursor, text, rolesByType(language));
    const blanks = nodes.comments.map(({ start, end }) => ({ start, end, text: " ".repeat(end - start) }));
    text.code = edited(reader.code, blanks);
    return { ...nodes, isBroken: tree.rootNode.hasError, language, table: reader.table };
  } finally {
    cursor?.delete();
    tree?.delete();
  }
}

function rolesByType({ roles }: Language): Map<string, Role> {
  const entries = Object.entries(roles) as [Role, string][];
  return new Map(entries.flatMap(([role, types]) => types.split(/\s+/).map((type) => [type, role] as const)));
}

function copy(cursor: TreeCursor, text: Text, roles: Map<string, Role>): Omit<Tree, "isBroken"> {
  const read = (parent: Node | undefined): Node => {
    const { nodeType: type, nodeIsNamed: isNamed, currentFieldName, startIndex, endIndex } = cursor;
    const role = isNamed ? roles.get(type) : undefined;
    return new Node(text, type, role, isNamed, currentFieldName ?? "", parent, startIndex, endIndex);
  };
  const root = read(undefined);
  const tree = { root, downward: [root], upward: [] as Node[], comments: [] as Node[], depth: 0 };
  const open: { node: Node; children: Node[] }[] = cursor.gotoFirstChild() ? [{ node: root, children: [] }] : [];
  if (open.length === 0) tree.upward.push(root);
  for (let parent = open.at(-1); parent; parent = open.at(-1)) {
    const node = read(parent.node);
    node.previous = parent.children.at(-1);
    node.scope = isFunction(parent.node) ? parent.node : parent.node.scope;
    if (node.type === "yield" && node.scope) node.scope.yields = true;
    if (isComment(node)) tree.comments.push(node);
    else if (node.type !== "line_continuation") {
      parent.children.push(node);
      tree.downward.push(node);
      if (cursor.gotoFirstChild()) {
        tree.depth = Math.max(tree.depth, open.push({ node, children: [] }));
        continue;
      }
      tree.upward.push(node);
    }
    for (let done = open.at(-1); done && !cursor.gotoNextSibling(); done = open.at(-1)) {
      cursor.gotoParent();
      tree.upward.push(adopt(done.node, done.children));
      open.pop();
    }
  }
  return tree;
}

/** It copies the lists, since one that has grown keeps room for many more. */
function adopt(parent: Node, children: Node[]): Node {
  parent.children = children.slice();
  parent.parts = children.filter(({ isNamed }) => isNamed).slice();
  for (const [index, part] of parent.parts.entries()) part.next = parent.parts[index + 1];
  return parent;
}

/** Gives the line of an offset, counted from 1. */
function lineFinder(text: string): (offset: number) => number {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return (offset) => {
    let [low, high] = [1, starts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= import("web-tree-sitter").then(async (loaded) => {
    await loaded.Parser.init({ locateFile: () => wasmFile("web-tree-sitter/web-tree-sitter.wasm") });
    return loaded;
  });
  const { Language, Parser } = await runtime;
  return new Parser().setLanguage(await Language.load(wasmFile(grammar)));
}

/** The build copies each file next to the bundle's chunks. */
function wasmFile(specifier: string): string {
  const bundled = fileURLToPath(new URL(basename(specifier), import.meta.url));
  return existsSync(bundled) ? bundled : createRequire(import.meta.url).resolve(specifier);
}
