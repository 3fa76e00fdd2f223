import type { Outline } from "../mutants/outline.ts";
import { isVariable } from "../mutants/shapes.ts";
import { isNumber, isString, type Node, operationOf } from "../tree.ts";
import { literalOf } from "./literals.ts";
import { type Speller, type Variables, variablesOf } from "./variables.ts";

/** Longer code is spelled as an ellipsis, which keeps the work linear and leaves the code around it readable. */
const MAX_SPELLING_CHARS = 300;
const STRING = /^"(?:[^"\\]|\\.)*"$/;
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "//": (a, b) => Math.floor(a / b),
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "<<": (a, b) => a << b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
};

export const isLiteral = (spelling: string) => STRING.test(spelling) || /^-?\d[\d.e+-]*$/.test(spelling);

/**
 * Spells code without its disguises. Constants are folded, `a["b"]` is `a.b`, and an import or a variable that is set
 * once is spelled as what it stands for. Any other name that the file declares begins with `$`.
 */
export function spellerOf(outline: Outline): Speller {
  const variables = variablesOf(outline);
  const spellings = new Map<Node, string>();
  const spell: Speller = (node) => (node && spellings.get(node)) ?? "";
  // The second round lets a function use a constant that is declared below it.
  for (let round = 0; round < 2; round++) {
    for (const node of outline.upward) {
      const spelling = spelled(node, spell, variables);
      spellings.set(node, spelling.length > MAX_SPELLING_CHARS ? "…" : spelling);
    }
  }
  return spell;
}

function spelled(node: Node, spell: Speller, variables: Variables): string {
  const { type, parts, children } = node;
  if (isVariable(node)) return variables.spell(node, spell);
  if (node.role === "wrapper") return spell(parts[0]);
  if (isString(node) || /^char(acter)?_literal$/.test(type)) return spelledString(node, spell);
  if (isNumber(node)) return literalOf(node.brief) ?? node.brief;
  if (type === "optional_chain") return ".";
  if (children.length === 0) return node.text;
  const [object, key] = [spell(parts[0]), spell(parts.at(-1))];
  if (/^(subscript(_expression)?|index_expression)$/.test(type) && /^"\w+"$/.test(key)) {
    return `${object}.${key.slice(1, -1)}`;
  }
  return folded(node, spell) ?? simplified(joined(children.map(spell)));
}

function joined(words: string[]): string {
  const present = words.filter(Boolean);
  const needsSpace = (word: string, index: number) =>
    /^[\w$"]/.test(word) && /[\w"]/.test(present[index - 1]?.at(-1) ?? "");
  return present.map((word, index) => (needsSpace(word, index) ? ` ${word}` : word)).join("");
}

function simplified(code: string): string {
  if (code.length > MAX_SPELLING_CHARS) return code;
  const [, list, glue = '","'] = /^\[((?:"\w*",?)+)\]\.join\(("[^"]?")?\)$/.exec(code) ?? [];
  if (list)
    return JSON.stringify(
      list
        .match(/"\w*"/g)
        ?.map((word) => word.slice(1, -1))
        .join(glue.slice(1, -1)),
    );
  return code
    .replace(/^(?:await )?(?:require|import)\("(?:node:)?([^"]*)"\)$/, 'require("$1")')
    .replace(/^require\("process"\)|^(?:globalThis|global)\.process\b/, "process")
    .replace(/^(?:__import__|importlib\.import_module)\("([\w.]+)"\)$/, "$1")
    .replace(/^(?:getattr|Reflect\.get)\(([^,]+),"(\w+)"(?:,\w+)?\)$/, "$1.$2");
}

function spelledString(node: Node, spell: Speller): string {
  if (node.end - node.start > MAX_SPELLING_CHARS) return "…";
  if (node.type === "concatenated_string") return concatenated(node.parts.map(spell)) ?? node.brief;
  const isHole = ({ type }: Node) => /^(template_substitution|interpolation)$/.test(type);
  if (!node.parts.some(isHole)) return literalOf(node.text) ?? node.brief;
  const pieces = node.parts
    .filter(({ type }) => !/^string_(start|end)$/.test(type))
    .map((part) => (isHole(part) ? spell(part.parts[0]) : JSON.stringify(part.text)));
  return concatenated(pieces) ?? pieces.join("+");
}

function concatenated(pieces: string[]): string | undefined {
  return pieces.every(isLiteral) ? `"${pieces.map((piece) => piece.replace(/^"|"$/g, "")).join("")}"` : undefined;
}

function folded(node: Node, spell: Speller): string | undefined {
  const operation = operationOf(node);
  if (!operation) return undefined;
  const operands = [spell(operation.left), spell(operation.right)];
  if (!operands.every(isLiteral)) return undefined;
  const { type } = operation.operator;
  if (operands.some((operand) => STRING.test(operand))) return type === "+" ? concatenated(operands) : undefined;
  return ARITHMETIC[type]?.(Number(operands[0]), Number(operands[1])).toString();
}
