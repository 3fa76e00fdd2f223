import { LRUCache } from "lru-cache";
import type { TreeCursor } from "web-tree-sitter";
import type { Language, Source } from "../language.ts";
import { withTree } from "../parse.ts";

/** A copy of a node of the parser, which outlives its tree and costs no call into WebAssembly to read. */
export interface Node {
  type: string;
  field: string | undefined;
  isNamed: boolean;
  path: string;
  text: string;
  start: number;
  end: number;
  line: number;
  endLine: number;
  parent: Node | undefined;
  /** Without comments. */
  children: Node[];
}

export interface Parsed {
  language: Language;
  root: Node;
  /** Every node, in the order of the text. */
  nodes: Node[];
  isBroken: boolean;
}

/** Everything that reads a tree recurses, so this is what keeps the stack small. */
const MAX_NESTING = 400;

/** By path and text. Several checks of a review read the same few files, and none alters a tree. */
const recent = new LRUCache<string, Parsed>({ maxSize: 2 ** 18, sizeCalculation: (_, key) => key.length + 1024 });

/** Undefined if the language is unknown, or the file is too large or nested too deeply. */
export async function parse(source: Source): Promise<Parsed | undefined> {
  const key = `${source.path}\0${source.text}`;
  const parsed = recent.get(key) ?? (await parseAnew(source));
  recent.set(key, parsed);
  return parsed;
}

function parseAnew(source: Source): Promise<Parsed | undefined> {
  // The parser takes a NUL for the end of the text, though a string may hold one.
  return withTree({ ...source, text: source.text.replaceAll("\0", "\x01") }, (root, language) => {
    const cursor = root.walk();
    const nodes = copy(cursor, source);
    cursor.delete();
    return nodes?.[0] && { language, root: nodes[0], nodes, isBroken: root.hasError };
  });
}

function copy(cursor: TreeCursor, { path, text }: Source): Node[] | undefined {
  const nodes: Node[] = [];
  const open: Node[] = [];
  while (open.length <= MAX_NESTING) {
    const { nodeType: type, startIndex: start, endIndex: end } = cursor;
    if (!/comment$|^line_continuation$/.test(type)) {
      const node: Node = {
        type,
        field: cursor.currentFieldName ?? undefined,
        isNamed: cursor.nodeIsNamed,
        path,
        text: text.slice(start, end),
        start,
        end,
        line: cursor.startPosition.row + 1,
        endLine: cursor.endPosition.row + 1,
        parent: open.at(-1),
        children: [],
      };
      nodes.push(node);
      node.parent?.children.push(node);
      if (cursor.gotoFirstChild()) {
        open.push(node);
        continue;
      }
    }
    while (!cursor.gotoNextSibling()) {
      if (!cursor.gotoParent()) return nodes;
      open.pop();
    }
  }
  return undefined;
}

export const named = (node: Node | undefined): Node[] => node?.children.filter((child) => child.isNamed) ?? [];
export const field = (node: Node | undefined, name: string): Node | undefined =>
  node?.children.find((child) => child.field === name);
export const fields = (node: Node | undefined, name: string): Node[] =>
  named(node).filter((child) => child.field === name);
export const child = (node: Node | undefined, type: string): Node | undefined =>
  node?.children.find((candidate) => candidate.type === type);
export const textAt = (node: Node | undefined, name: string): string => field(node, name)?.text ?? "";
