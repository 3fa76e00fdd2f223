import { type Edit, edited, isFunction, type Node, operationOf } from "@veto/syntax";
import { LINES_PER_FILE } from "../guest/protocol.ts";
import type { Module } from "./module.ts";

/** A piece of a function that a call may or may not reach. It is reached if any of `ids` is hit. */
export interface Point {
  ids: number[];
  line: number;
  endLine: number;
}

export interface Traced {
  points: Point[];
  /** The text that reports its hits. */
  probed: string;
}

const SILENT =
  /^(pass|global|nonlocal|empty)_statement$|^(type_alias|interface|function|generator_function)_declaration$/;

/** `position` is the file's place among those that are traced. */
export function traced(module: Module, position: number): Traced {
  const offset = position * LINES_PER_FILE;
  const nodes = module.tree.downward.filter((node) => node.isNamed && (node.scope || isFunction(node)));
  if (!module.path.endsWith(".py")) return tracedScript(module, nodes, offset);
  const linesOf = ({ line, endLine }: Node): number[] =>
    Array.from({ length: endLine - line + 1 }, (_, index) => offset + line + index);
  const points = nodes
    .filter((node) => node.type === "function_definition" || (node.parent?.type === "block" && doesSomething(node)))
    .map((node) => ({ ids: linesOf(node), line: node.line, endLine: node.endLine }));
  return { points, probed: module.text };
}

const doesSomething = (node: Node): boolean =>
  !SILENT.test(node.type) && !(node.type === "expression_statement" && node.parts[0]?.role === "string");

function tracedScript({ text }: Module, nodes: Node[], offset: number): Traced {
  const points: Point[] = [];
  const [opening, closing]: [Edit[], Edit[]] = [[], []];
  const insert = (edits: Edit[], at: number, inserted: string): void =>
    void edits.push({ start: at, end: at, text: inserted });
  for (const node of nodes) {
    const id = offset + points.length;
    const hit = `__vetoHit(${id})`;
    const body = isFunction(node) ? node.get("body") : undefined;
    const expression = body && body.type !== "statement_block" ? body : undefined;
    const isBranch = isConditional(node);
    if (isBranch || expression) {
      // A function in a branch is counted when it is called.
      const wrapped = expression ?? node;
      insert(opening, wrapped.start, `(${hit}, `);
      insert(closing, wrapped.end, ")");
    } else if (body) insert(opening, body.start + 1, `${hit};`);
    else if (isListed(node) && doesSomething(node)) insert(opening, node.start, `;${hit};`);
    else if (isBareBody(node)) {
      insert(opening, node.start, `{${hit};`);
      insert(closing, node.end, "}");
    } else continue;
    points.push({ ids: [id], line: node.line, endLine: node.endLine });
  }
  // At one offset, the inner closes before the outer, and both before the next opens.
  return { points, probed: edited(text, [...closing.reverse(), ...opening]) };
}

const isListed = ({ parent, field }: Node): boolean =>
  parent?.type === "statement_block" || (parent?.role === "case" && field === "body");

function isBareBody({ parent, field, type }: Node): boolean {
  if (type === "statement_block" || !type.endsWith("_statement")) return false;
  return parent?.type === "else_clause" || field === "consequence" || (parent?.role === "loop" && field === "body");
}

function isConditional(node: Node): boolean {
  const { parent, field } = node;
  if (!parent || isFunction(node)) return false;
  if (parent.role === "ternary") return field !== "condition";
  return field === "right" && /^(&&|\|\||\?\?)$/.test(operationOf(parent)?.operator.text ?? "");
}

/** What must be reached for a line to count as run: the points that start on it, or else the innermost around it. */
export function pointsOn(points: Point[], line: number): Point[] {
  const starting = points.filter((point) => point.line === line);
  const around = points.findLast((point) => point.line <= line && line <= point.endLine);
  return starting.length > 0 || !around ? starting : [around];
}
