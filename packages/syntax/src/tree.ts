/** What a node is, whatever its grammar calls it. */
export type Role =
  | "function"
  | "class" // or any other named holder of functions
  | "block"
  | "if"
  | "ternary"
  | "case"
  | "catch"
  | "loop"
  | "exit" // leaves the statements around it
  | "call"
  | "operation" // with two operands
  | "wrapper" // has the value of its first part
  | "string"
  | "number"
  | "mark" // an attribute or a decorator that precedes what it marks
  | "type"; // or anything else that does nothing when the program runs

/** Patterns that must match nothing say so with this. */
export const NEVER = /(?!)/;

const MAX_BRIEF_CHARS = 240;

/** Most nodes are leaves, and share this. */
const NONE: Node[] = [];

/** What the nodes of one file share. */
export interface Text {
  path: string;
  whole: string;
  /** With spaces in place of comments, so that no comment can make code match a pattern. */
  code: string;
  lineAt(offset: number): number;
}

/** A copy of a node of the parser, which outlives its tree. Its offsets count UTF-16 code units, as a string's do. */
export class Node {
  /** Without comments. */
  children = NONE;
  /** The named children. */
  parts = NONE;
  /** The sibling before this one, which may be a token. */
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
    readonly role: Role | undefined,
    readonly isNamed: boolean,
    readonly field: string,
    readonly parent: Node | undefined,
    readonly start: number,
    readonly end: number,
  ) {}

  get path(): string {
    return this.source.path;
  }

  get line(): number {
    return this.source.lineAt(this.start);
  }

  get endLine(): number {
    return this.source.lineAt(this.end);
  }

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

  /** What precedes the node on its line. */
  get indentation(): string {
    return this.source.whole.slice(this.source.whole.lastIndexOf("\n", this.start - 1) + 1, this.start);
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
  root: Node;
  /** Every node but the comments, parents before their children. */
  downward: Node[];
  /** The same, children before their parents. */
  upward: Node[];
  comments: Node[];
  /** How deeply the nodes are nested. */
  depth: number;
  /** Whether it has a syntax error. */
  isBroken: boolean;
}

export const isComment = ({ type }: Node): boolean => type.endsWith("comment");
export const isFunction = ({ role }: Node): boolean => role === "function";
export const isString = ({ role }: Node): boolean => role === "string";
export const isNumber = ({ role }: Node): boolean => role === "number";

export const named = (node: Node | undefined): Node[] => node?.parts ?? [];
export const field = (node: Node | undefined, name: string): Node | undefined => node?.get(name);
export const fields = (node: Node | undefined, name: string): Node[] =>
  named(node).filter((part) => part.field === name);
export const child = (node: Node | undefined, type: string): Node | undefined =>
  node?.children.find((candidate) => candidate.type === type);
export const textAt = (node: Node | undefined, name: string): string => node?.get(name)?.text ?? "";

/** The outermost first. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let { parent } = node; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors.reverse();
}

/** The node and all that is in it. */
export function descendantsOf(node: Node): Node[] {
  const all = [node];
  for (const each of all) for (const child of each.children) all.push(child);
  return all;
}

/** The nodes that match, with all that is in them. */
export function withDescendants(downward: Node[], matches: (node: Node) => unknown): Set<Node> {
  const found = new Set<Node>();
  for (const node of downward) if ((node.parent && found.has(node.parent)) || matches(node)) found.add(node);
  return found;
}

/** Where its last token ends. A statement with no semicolon may itself reach past a comment. */
export function endOfCode(node: Node): number {
  let last = node;
  for (let inner = last.children.at(-1); inner && !isString(last); inner = last.children.at(-1)) last = inner;
  return last.end;
}

/** The attributes or decorators that stand before a node, the first one first. */
export function marksBefore(node: Node): Node[] {
  const marks: Node[] = [];
  for (let { previous } = node; previous?.role === "mark"; previous = previous.previous) marks.push(previous);
  return marks.reverse();
}

/** The items of a file or a body that pass a test, also those inside its other classes and modules. */
export function itemsWhere(list: Node | undefined, isWanted: (item: Node) => boolean): Node[] {
  return named(list).flatMap((item) => {
    if (isWanted(item)) return [item];
    return item.role === "class" ? itemsWhere(item.get("body"), isWanted) : [];
  });
}

export function unwrapped(node: Node): Node {
  let inner = node;
  while (inner.role === "wrapper" && inner.parts[0]) inner = inner.parts[0];
  return inner;
}

/** The statements of a body without the blocks around them. A body that is an expression stands for itself. */
export function statementsOf(body: Node[]): Node[] {
  let statements = body;
  while (statements.length === 1 && statements[0]?.role === "block") statements = statements[0].parts;
  return statements;
}

/** The operator of a binary expression with its two operands. */
export function operationOf(node: Node): { left: Node; operator: Node; right: Node } | undefined {
  const [left, operator, right, more] = node.role === "operation" ? node.children : [];
  return left && operator && right && !more ? { left, operator, right } : undefined;
}
