import { type Arm, armsAt } from "../mutants/arms.ts";
import type { Outline } from "../mutants/outline.ts";
import { isFunction, type Node, statementsOf } from "../tree.ts";

/** A `rest` is the statements that follow one which may leave early. */
export type BlockKind = "file" | "function" | "branch" | "catch" | "loop" | "rest";

/** A block of one version of a file, with its nodes. */
export interface Region {
  kind: BlockKind;
  /** The root, the function, the loop, the head of the arm, or the first statement of a rest. */
  head: Node;
  last: Node;
  statements: Node[];
  arm: Arm | undefined;
  parent: Region | undefined;
  depth: number;
}

/** Every block of a file, each after the one around it, and the innermost block of each node. */
export function regionsOf({ root, downward, upward }: Outline): { regions: Region[]; owners: Map<Node, Region> } {
  const mayLeave = new Set<Node | undefined>();
  for (const node of upward) {
    if (node.role === "exit" || (mayLeave.has(node) && !isFunction(node))) mayLeave.add(node).add(node.parent);
  }
  const file: Region = {
    kind: "file",
    head: root,
    last: root,
    statements: [],
    arm: undefined,
    parent: undefined,
    depth: 0,
  };
  const [regions, owners] = [[file], new Map<Node, Region>([[root, file]])];

  function open(kind: BlockKind, head: Node, statements: Node[], parent: Region, arm?: Arm): Region {
    const last = kind === "function" || kind === "loop" || kind === "catch" ? head : (statements.at(-1) ?? head);
    const region = { kind, head, last, statements, arm, parent, depth: parent.depth + 1 };
    regions.push(region);
    const list = statements[0]?.parent;
    // The braces belong to their block.
    for (const node of kind !== "rest" && list?.role === "block" ? [list] : statements) owners.set(node, region);
    return region;
  }

  function openRests(statements: Node[], outer: Region): void {
    const starts = [...statements.keys()].filter((index) => {
      const before = statements[index - 1];
      return before !== undefined && mayLeave.has(before) && !isFunction(before);
    });
    let parent = outer;
    for (const [index, start] of starts.entries()) {
      const run = statements.slice(start, starts[index + 1]);
      // A function's declaration holds wherever it stands.
      const first = run.find((statement) => !isFunction(statement));
      if (first) parent = open("rest", first, run.slice(run.indexOf(first)), parent);
    }
  }

  for (const node of downward) {
    let owner = owners.get(node) ?? (node.parent && owners.get(node.parent)) ?? file;
    const body = node.get("body");
    if (body && isFunction(node)) owner = open("function", node, statementsOf([body]), owner);
    owners.set(node, owner);
    if (body && node.role === "loop") open("loop", node, statementsOf([body]), owner);
    for (const arm of armsAt(node)) {
      const region = open(arm.kind === "catch" ? "catch" : "branch", arm.head, arm.statements, owner, arm);
      if (arm.statements[0]?.parent === node && node.role === "case") openRests(arm.statements, region);
    }
    if (node.role === "block") openRests(node.parts, owner);
  }
  return { regions, owners };
}
