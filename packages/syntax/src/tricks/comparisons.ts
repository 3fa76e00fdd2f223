import { type Arm, armsAt } from "../mutants/arms.ts";
import { type Node, operationOf, statementsOf, unwrapped } from "../tree.ts";
import { literalsIn } from "./literals.ts";
import { isLiteral } from "./spelling.ts";
import type { Reading } from "./trick.ts";
import type { Speller } from "./variables.ts";

/** A test of something for equality with one literal. */
export interface Comparison {
  node: Node;
  literal: string;
  /** The spelling of what is compared. */
  subject: string;
  /** What runs, or is looked up, when the two are equal. Empty if the code only passes on the answer. */
  outcome: Node[];
  /** The switch or the table, for a case or a key. */
  group?: Node;
}

const MAX_CLIMB = 12;
const COMPARING_CALL =
  /(?:^|\.)(?:equals(?:IgnoreCase)?|eq|is|Equal(?:Fold)?|DeepEqual|isDeepStrictEqual)$|^matches$|^slices\.Contains$/;
const MEMBERSHIP_CALL = /\.(?:includes|has|contains|indexOf)$/;
const MAP_BUILDER = /^(?:new Map\b|Map\.(?:of|entry)\b|\w*Map::from\b|dict\(|[\w$.]+\.(?:put|set|insert)\()/;

/** Whether the code holds no variable, so that its value is fixed. */
export const isFixed = (spelling: string) => !/[$…]|\b(this|self)\b/.test(spelling.replace(/"(?:[^"\\]|\\.)*"/g, ""));

/** The literals of a literal, or of a collection of nothing else. */
function constantsIn(spelling: string): string[] {
  const isCollection = /^(&?[[({]|new Set|(List|Set)\.of|Arrays\.asList|(frozen)?set\(|vec!|Some\()/.test(spelling);
  return isLiteral(spelling) || (isCollection && isFixed(spelling)) ? literalsIn(spelling) : [];
}

export function comparisonsIn({ nodes, spell }: Reading): Comparison[] {
  return nodes.flatMap((node) => [
    ...tested(node, spell),
    ...armsAt(node).flatMap((arm) => (arm.kind === "case" ? labelled(arm, spell) : [])),
    ...keyed(node, spell),
  ]);
}

function tested(node: Node, spell: Speller): Comparison[] {
  const sides = sidesOf(node, spell);
  const literals = sides.flatMap(constantsIn);
  if (literals.length === 0) return [];
  const subject = sides.filter((side) => constantsIn(side).length === 0).join();
  const outcome = outcomeOf(node, /^(!=|not|is not)/.test(operationOf(node)?.operator.type ?? ""));
  return literals.map((literal) => ({ node, literal, subject, outcome }));
}

function sidesOf(node: Node, spell: Speller): string[] {
  const operation = operationOf(node);
  if (operation) {
    const [left, right] = [spell(operation.left), spell(operation.right)];
    if (/^([!=]==?|is( not)?)$/.test(operation.operator.type)) return [left, right];
    return /^(not )?in$/.test(operation.operator.type) && !isLiteral(left) && !isLiteral(right) ? [left, right] : [];
  }
  if (node.role !== "call") return [];
  const list = node.parts.at(-1);
  const callee = spell(node).slice(0, -spell(list).length).replace(/!$/, "");
  const [receiver, given] = [callee.replace(/\.?\w+$/, ""), list?.parts.map(spell) ?? []];
  if (COMPARING_CALL.test(callee)) return [receiver, ...given];
  const isMembership = MEMBERSHIP_CALL.test(callee) && !isLiteral(receiver) && !given.some(isLiteral);
  return isMembership && !receiver.includes("..") ? [receiver, ...given] : [];
}

/** Climbs from a comparison to the `if` or ternary that it decides. */
function outcomeOf(comparison: Node, differs: boolean): Node[] {
  let [node, negated] = [comparison, differs];
  for (let climbed = 0; node.parent && climbed < MAX_CLIMB; climbed++, node = node.parent) {
    const { parent } = node;
    const arms = armsAt(parent).filter(({ tests }) => tests[0] === node);
    if (arms.length > 0) {
      const arm = arms.find(({ kind }) => (kind === "else") === negated);
      return arm?.statements ?? (parent.next ? [parent.next] : []);
    }
    if (node.field === "guard" || parent.type === "match_pattern") {
      return armsAt(node.field === "guard" ? parent : (parent.parent ?? parent))[0]?.statements ?? [];
    }
    if (/^(!|not)$/.test(parent.children[0]?.type ?? "")) negated = !negated;
    else if (parent.role !== "wrapper" && !operationOf(parent) && !/^(if_clause|expression_list)$/.test(parent.type))
      break;
  }
  // In `x === 1200 && 750`, the other operand is the outcome.
  const { operator, right } = operationOf(comparison.parent ?? comparison) ?? {};
  return right && /^(&&|and)$/.test(operator?.type ?? "") && /number|integer|string/.test(right.type) ? [right] : [];
}

function labelled({ head, choice, tests, statements }: Arm, spell: Speller): Comparison[] {
  const owner = /switch_statement$/.test(choice.type) ? choice : choice.parent;
  const subject = spell(owner?.get("value") ?? owner?.parts[0]);
  let outcome = statements;
  for (let next = head.next, skips = 0; next && outcome.length === 0 && skips < MAX_CLIMB; next = next.next, skips++) {
    outcome = armsAt(next)[0]?.statements ?? [];
  }
  const labels = tests
    .filter(({ field }) => field !== "guard")
    .map((test) => spell(test).replace(/^case ?| ?if\b.*/g, ""))
    .filter((label) => isFixed(label) && !/\.\.|[<>=]/.test(label.replace(/"[^"]*"/g, "")));
  return labels.flatMap(literalsIn).map((literal) => ({ node: head, literal, subject, outcome, group: choice }));
}

function keyed(node: Node, spell: Speller): Comparison[] {
  const { parent, next } = node;
  if (!parent || !next) return [];
  const isPair = /^(pair|keyed_element)$/.test(parent.type);
  const literal =
    node.type === "property_identifier" && isPair ? `"${node.text}"` : spell(node).replace(/^\[(.*)\]$/, "$1");
  if (!isLiteral(literal)) return [];
  const builders = [parent.parent, parent.parent?.parent?.parent];
  const group = isPair ? parent.parent : builders.find((call) => MAP_BUILDER.test(call?.brief ?? ""));
  const outcome = statementsOf([unwrapped(next)]);
  return group ? [{ node: isPair ? parent : node, literal, subject: "", outcome, group }] : [];
}
