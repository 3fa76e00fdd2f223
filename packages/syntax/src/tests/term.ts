import { field, type Node, named } from "../tree.ts";

/** The small language that all six are lowered to. Beside each kind are its `value` and its parts. */
export type Kind =
  | "name" // the name; a member of the test's own object is `this.name`
  | "literal" // one spelling of it
  | "string" // its content
  | "module" // the specifier
  | "member" // the name; object
  | "index" // object, index
  | "call" // callee, ...arguments
  | "pair" // the key or keyword; value
  | "list" // ...items
  | "record" // ...pairs
  | "function" // the name; list of parameters, body
  | "class" // the name; list of bases, block
  | "block" // ...statements
  | "group" // ...statements that open no scope
  | "declare" // pattern, value
  | "assign" // target, value
  | "if" // condition, then, else
  | "each" // pattern, iterable, body
  | "loop" // head, body
  | "try" // body, finally, ...lists of pattern, type and handler
  | "with" // body, ...lists of manager and pattern
  | "exit" // return, yield, break, continue or throw; value
  | "await" // value
  | "setting" // what decides whether the tests around it run and can fail
  | "operation"; // the operator, or the type of any other node; ...operands

export interface Term {
  kind: Kind;
  value: string;
  parts: Term[];
  node: Node;
  /** Decorators, annotations and attributes. */
  marks?: Term[];
}

export const term = (kind: Kind, node: Node, parts: Term[] = [], value = ""): Term => ({ kind, value, parts, node });
export const leaf = (kind: Kind, node: Node, value = node.text): Term => term(kind, node, [], value);
export const nothing = (node: Node): Term => term("group", node);
export const isNothing = ({ kind, parts }: Term): boolean => kind === "group" && parts.length === 0;
export const partOf = (parent: Term, index: number): Term => parent.parts[index] ?? nothing(parent.node);

/** A rule that gives nothing leaves the node to the default: an operation on its children. */
type Rule = (node: Node) => Term | undefined;

export interface Lowering {
  lower(node: Node): Term;
  /** The child in that field. */
  at(node: Node, name: string): Term;
  /** All named children. */
  all(node: Node | undefined): Term[];
}

const PUNCTUATION = /^[,;(){}[\]]$/;

/** A key of `rules` is a list of node types. */
export function lowering(rules: Record<string, Rule | "ignore" | "unwrap" | Kind>): Lowering {
  const byType = new Map(
    Object.entries(rules).flatMap(([types, rule]) => types.split(" ").map((type) => [type, rule] as const)),
  );
  const all = (node: Node | undefined): Term[] =>
    named(node)
      .map(lower)
      .filter((part) => !isNothing(part));
  function lower(node: Node): Term {
    const rule = byType.get(node.type);
    if (rule === "ignore") return nothing(node);
    if (rule === "unwrap") return all(node)[0] ?? nothing(node);
    if (rule === "name") return leaf(rule, node);
    if (typeof rule === "string") return term(rule, node, all(node));
    const lowered = rule?.(node);
    if (lowered) return lowered;
    if (node.children.length === 0) return leaf("literal", node);
    const tokens = node.children.filter(({ isNamed, type }) => !isNamed && !PUNCTUATION.test(type));
    return term("operation", node, all(node), tokens.map(({ type }) => type).join(" ") || node.type);
  }
  const at = (node: Node, name: string): Term => {
    const found = field(node, name);
    return found ? lower(found) : nothing(node);
  };
  return { lower, at, all };
}

export const not = (condition: Term): Term => term("operation", condition.node, [condition], "!");

/** A switch or a match, as one `if` for each arm. */
export function arms(node: Node, subject: Term, cases: [labels: Term[], body: Term][]): Term {
  const name = leaf("name", node, "the subject");
  const branches = cases.map(([labels, body]) =>
    term("if", body.node, [term("operation", body.node, [name, ...labels], "case"), body]),
  );
  return term("block", node, [term("declare", node, [name, subject]), ...branches]);
}

/** For code that is started, or only described, and that nothing need wait for. */
export const detached = (node: Node, body: Term): Term => term("operation", node, [body], "detached");

/** `i++` as `i = i + 1`. */
export function update(node: Node, target: Term): Term {
  const operator = node.children.find(({ isNamed }) => !isNamed)?.type[0];
  return term("assign", node, [target, term("operation", node, [target, leaf("literal", node, "1")], operator)]);
}

/** The numbers from 0 up to `limit`, which for the length of a table are the positions of its rows. */
export function below(limit: Term): Term {
  const callee = limit.kind === "call" ? partOf(limit, 0) : limit;
  const isMember = callee.kind === "member" && /^(length|size|len)$/.test(callee.value);
  const table = isMember ? callee.parts[0] : callee.value === "len" ? limit.parts[1] : undefined;
  return term("operation", limit.node, [table ?? limit], table ? "positions" : "below");
}

/** A loop with a head of up to three parts. `for (i = 0; i < n; i++)` is a loop over the numbers below `n`. */
export function loopOver(node: Node, head: Term[], body: Term): Term {
  const text = head
    .map((part) =>
      part.node.text
        .slice(0, 200)
        .replace(/[\s;]+/g, " ")
        .trim(),
    )
    .join(";");
  const [, name] = /^(?:\w+ )?(\w+) ?:?= ?0;\1 ?<[^=;&|]+;(?:\1\+\+|\+\+\1|\1 ?\+= ?1)$/.exec(text) ?? [];
  const limit = head[1]?.parts[1];
  if (name && limit) return term("each", node, [leaf("name", node, name), below(limit), body]);
  return term("loop", node, [term("group", node, head), body]);
}

/** `a += b` as `a = a + b`. */
export function assignment(kind: Kind, node: Node, target: Term, value: Term): Term {
  const operator = field(node, "operator")?.text.slice(0, -1);
  return term(kind, node, [target, operator ? term("operation", node, [target, value], operator) : value]);
}

export function number(node: Node, digits = node.text): Term {
  const plain = digits.replaceAll("_", "").toLowerCase();
  const isWhole = /^(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/.test(plain) && plain.length < 400;
  const value = isWhole ? BigInt(plain.replace(/^0(?=[0-7]+$)/, "0o")) : Number(plain);
  return leaf("literal", node, Number.isNaN(value) ? plain : String(value));
}

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", v: "\v", 0: "\0", "\n": "" };

export function unescaped(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|u\{([\da-f]{1,5})\}|(.))/gis, (whole, x, u, braced, char?: string) => {
      if (char === undefined) return String.fromCodePoint(Number.parseInt(x ?? u ?? braced, 16));
      return ESCAPES[char] ?? (/\w/.test(char) ? whole : char);
    });
}
