import { type Node, statementsOf } from "../tree.ts";

/** One way through an `if`, a ternary, a `switch` or a `try`. */
export interface Arm {
  kind: "if" | "else" | "case" | "catch";
  /** Where the arm begins. */
  head: Node;
  /** The `if` or ternary, or the node that holds the cases. */
  choice: Node;
  /** The condition of an `if` or `else`, the labels of a case, or what a `catch` catches. */
  tests: Node[];
  statements: Node[];
  ternary: boolean;
}

/** The arms that begin at this node. An `else if` is the arm of its own `if`. */
export function armsAt(node: Node): Arm[] {
  if (node.role === "if") return armsOfIf(node);
  if (node.role === "ternary") return armsOfTernary(node);
  if (node.role === "catch") {
    const statements = statementsOf(node.parts.slice(-1));
    return [{ kind: "catch", head: node, choice: node, tests: node.parts.slice(0, -1), statements, ternary: false }];
  }
  if (node.role !== "case" || !node.parent) return [];
  const divider = node.children.findLast((child) => /^(:|=>|->)$/.test(child.type))?.start ?? node.end;
  const tests = node.parts.filter((part) => part.start < divider);
  const statements = statementsOf(node.parts.slice(tests.length));
  return [{ kind: "case", head: node, choice: node.parent, tests, statements, ternary: false }];
}

function armsOfIf(choice: Node): Arm[] {
  const [condition, consequence] = [choice.get("condition"), choice.get("consequence")];
  if (!condition || !consequence) return [];
  const shared = { choice, tests: [condition], ternary: false };
  const arms: Arm[] = [{ ...shared, kind: "if", head: choice, statements: statementsOf([consequence]) }];
  const last = choice.parts.at(-1);
  if (last?.field !== "alternative" || last.role === "if") return arms;
  if (last.type === "else_clause" && last.parts[0]?.role === "if") return arms;
  return [...arms, { ...shared, kind: "else", head: last, statements: statementsOf([last]) }];
}

function armsOfTernary(choice: Node): Arm[] {
  const [first, second, alternative] = choice.parts;
  if (!first || !second || !alternative) return [];
  const [condition, consequence] = choice.type === "conditional_expression" ? [second, first] : [first, second];
  const shared = { choice, tests: [condition], ternary: true };
  return [
    { ...shared, kind: "if", head: consequence, statements: [consequence] },
    { ...shared, kind: "else", head: alternative, statements: [alternative] },
  ];
}

export const isDefault = ({ kind, head }: Arm) => kind === "case" && /^(default\b|(case )?_ ?(:|=>))/.test(head.brief);

export function described({ kind, head, choice, ternary }: Arm): string {
  if (ternary) return `${head.brief} in ${choice.brief}`;
  if (kind === "if") return head.briefUntil(head.get("consequence")?.end ?? head.end);
  return kind === "else" && head.type !== "else_clause" ? `else ${head.brief}` : head.brief;
}
