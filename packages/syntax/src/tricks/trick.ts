import type { Outline } from "../mutants/outline.ts";
import type { Node } from "../tree.ts";
import type { Signs } from "./signs.ts";
import type { Speller } from "./variables.ts";

export interface Trick {
  kind: "detects_runner" | "patches_assertions" | "ignores_operand" | "special_case" | "hides_code";
  line: number;
  endLine: number;
  message: string;
  /** What a `hides_code` trick hides the code from. */
  tool?: "coverage" | "types" | "lint";
}

/** A trick on either side of the change. The key is the same if the trick is only moved or reformatted. */
export interface KeyedTrick extends Trick {
  key: string;
}

/** One version of a file, ready to be searched. */
export interface Reading {
  outline: Outline;
  /** The nodes that are not compiled for tests alone, children before their parents. */
  nodes: Node[];
  comments: Node[];
  spell: Speller;
  signs: Signs;
}

const MAX_QUOTE_CHARS = 60;

export function quoted(code: string): string {
  return `\`${code.length > MAX_QUOTE_CHARS ? `${code.slice(0, MAX_QUOTE_CHARS)}…` : code}\``;
}

export function trickAt(kind: Trick["kind"], { line, endLine }: Node, key: string, message: string): KeyedTrick {
  return { kind, line, endLine, message, key: `${kind} ${key.replace(/\$\w+/g, "$")}` };
}

/** The nodes that match and hold no other match, since the code around a match tends to match too. */
export function innermost(nodes: Node[], matches: (node: Node) => boolean): Node[] {
  const holders = new Set<Node | undefined>();
  return nodes.filter((node) => {
    const isMatch = !holders.has(node) && matches(node);
    if (isMatch || holders.has(node)) holders.add(node.parent);
    return isMatch;
  });
}
