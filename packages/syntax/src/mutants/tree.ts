import { edited } from "../edit.ts";
import type { Source } from "../language.ts";
import { withTree } from "../parse.ts";

const MAX_BRIEF_CHARS = 240;

interface Text {
  whole: string;
  /** With spaces in place of comments, so that no comment can make code match a pattern. */
  code: string;
}

/** A plain copy of a syntax node, which outlives the parser's tree and reaches its parent in constant time. */
export class Node {
  readonly children: Node[] = [];
  /** The named children that are not comments. */
  readonly parts: Node[] = [];
  /** The sibling before this one, be it a comment or a token. */
  previous: Node | undefined;
  /** The part after this one. */
  next: Node | undefined;
  /** The nearest function around the node, named or not. */
  scope: Node | undefined;
  /** Whether this is a function that yields. */
  yields = false;

  constructor(
    private readonly source: Text,
    readonly type: string,
    readonly field: string,
    readonly parent: Node | undefined,
    readonly start: number,
    readonly end: number,
    readonly line: number,
    readonly endLine: number,
  ) {}

  get text(): string {
    return this.source.whole.slice(this.start, this.end);
  }

  /** The start of the text, on one line. Patterns are tried on this, so that nesting cannot make them quadratic. */
  get brief(): string {
    return this.briefUntil(this.end);
  }

  briefUntil(end: number): string {
    const text = isComment(this) ? this.source.whole : this.source.code;
    return text.slice(this.start, Math.min(end, this.start + MAX_BRIEF_CHARS)).replace(/\s+/g, " ");
  }

  get(field: string): Node | undefined {
    return this.children.find((child) => child.field === field);
  }

  /** The text from this node to the end of a later one. */
  through(last: Node): string {
    return this.source.whole.slice(this.start, last.end);
  }
}

export interface Tree {
  /** Every node, parents before their children. */
  downward: Node[];
  /** Every node, children before their parents. */
  upward: Node[];
}

export const isComment = (node: Node) => node.type.endsWith("comment");

export const isFunction = (node: Node) =>
  /^((generator_)?function_(declaration|expression|definition|item)|generator_function|arrow_function|method_(definition|declaration)|(compact_)?constructor_declaration|func_literal|lambda(_expression)?|closure_expression|async_block)$/.test(
    node.type,
  ) && node.children.length > 0;

export function treeOf(source: Source): Promise<Tree | undefined> {
  return withTree(source, (root) => {
    const tree: Tree = { downward: [], upward: [] };
    const text: Text = { whole: source.text, code: "" };
    const cursor = root.walk();
    let parent: Node | undefined;
    do {
      const { nodeType, currentFieldName, startIndex, endIndex, startPosition, endPosition } = cursor;
      const [line, endLine] = [startPosition.row + 1, endPosition.row + 1];
      const node = new Node(text, nodeType, currentFieldName ?? "", parent, startIndex, endIndex, line, endLine);
      if (parent) adopt(parent, node, cursor.nodeIsNamed);
      tree.downward.push(node);
      if (cursor.gotoFirstChild()) {
        parent = node;
        continue;
      }
      tree.upward.push(node);
      while (parent && !cursor.gotoNextSibling()) {
        cursor.gotoParent();
        tree.upward.push(parent);
        parent = parent.parent;
      }
    } while (parent);
    cursor.delete();
    const comments = tree.downward.filter((node) => isComment(node) && !(node.parent && isComment(node.parent)));
    text.code = edited(
      source.text,
      comments.map(({ start, end }) => ({ start, end, text: " ".repeat(end - start) })),
    );
    return tree;
  });
}

function adopt(parent: Node, node: Node, named: boolean): void {
  node.previous = parent.children.at(-1);
  parent.children.push(node);
  node.scope = isFunction(parent) ? parent : parent.scope;
  if (node.type === "yield" && node.scope) node.scope.yields = true;
  if (!named || isComment(node)) return;
  const last = parent.parts.at(-1);
  if (last) last.next = node;
  parent.parts.push(node);
}

/** Parentheses and TypeScript's assertions, which leave the value of their first part as it is. */
export const WRAPPER = /^(parenthesized|as|satisfies|non_null)_expression$/;
export const BLOCK = /^(statement_block|block|statement_list|constructor_body|else_clause)$/;

export function unwrapped(node: Node): Node {
  let inner = node;
  while (WRAPPER.test(inner.type) && inner.parts[0]) inner = inner.parts[0];
  return inner;
}

/** The statements of a body without the blocks around them. A body that is an expression stands for itself. */
export function statementsOf(body: Node[]): Node[] {
  let statements = body;
  while (statements.length === 1 && statements[0] && BLOCK.test(statements[0].type)) statements = statements[0].parts;
  return statements;
}

/** The operator of a binary expression with its two operands. */
export function operationOf(node: Node): { left: Node; operator: Node; right: Node } | undefined {
  if (!/^(binary_expression|(binary|boolean|comparison)_operator)$/.test(node.type)) return undefined;
  const [left, operator, right, more] = node.children.filter((child) => !isComment(child));
  return left && operator && right && !more ? { left, operator, right } : undefined;
}

export const isString = (node: Node) =>
  /^(string|template_string|concatenated_string|(interpreted_|raw_)?string_literal)$/.test(node.type);
export const isNumber = (node: Node) =>
  /^(number|integer|float|(int|integer|float|\w+_integer|\w+_floating_point)_literal)$/.test(node.type);
