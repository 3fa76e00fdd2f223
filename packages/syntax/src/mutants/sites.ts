import { type Node, statementsOf } from "../tree.ts";
import { type Arm, armsAt, described } from "./arms.ts";
import type { Piece } from "./counterparts.ts";
import { type Tweak, tweaksAt } from "./operators.ts";
import type { Outline } from "./outline.ts";
import { Shapes } from "./shapes.ts";
import { exemptNodes, isIncidental } from "./skipped.ts";
import type { Edit, Run } from "./table.ts";

export type MutantKind = "function" | "branch" | Tweak["kind"];

/** A place that could be mutated, on either side of the change. */
export interface Site extends Pick<Piece, "shape" | "likenesses"> {
  kind: MutantKind;
  line: number;
  endLine: number;
  name: string | undefined;
  from: string;
  /** Undefined where a mutant would teach nothing. */
  edit(): Edit | undefined;
}

export function sitesOf(outline: Outline, renamed: Set<string>): Site[] {
  const { downward, table, names, owners, inert } = outline;
  const shapes = new Shapes(outline, { renamed, ignored: inert, renamesLocals: true });
  const exempt = exemptNodes(outline);
  const live = (statements: Node[]) => statements.filter((statement) => !inert.has(statement));
  const isTrivial = ([sole, second]: Node[]) => !sole || (!second && table.trivial.test(sole.brief));
  const nameAt = (node: Node) => names.get(owners.get(node) ?? node);

  function functionSite(fn: Node, name: string, body: Node): Site {
    const all = statementsOf([body]);
    const statements = live(all);
    const rest = statements.slice(statements.findLastIndex(({ brief }) => table.preamble.test(brief)) + 1);
    // Logging at the end goes too, since it may name a variable that the emptied body no longer sets.
    const run = isTrivial(rest) ? undefined : runOf([...rest, ...all.slice(-1)]);
    return {
      kind: "function",
      line: fn.line,
      endLine: fn.endLine,
      name,
      from: `the body of ${name}`,
      shape: shapes.ofFunction(fn, statements),
      likenesses: [name, name],
      edit: () => run && table.emptied(fn, run),
    };
  }

  function branchSite(arm: Arm): Site {
    const { kind, head, tests, statements, ternary } = arm;
    const [test, body] = [shapes.of(tests), shapes.of(statements)];
    const effects = live(statements);
    // An `if` that only returns still keeps the code after it from running.
    const isGuard = kind === "if" && !ternary && effects.length > 0;
    const run = (isGuard || !isTrivial(effects)) && !isIncidental(arm, effects) ? runOf(statements) : undefined;
    const last = statements.at(-1) ?? head;
    return {
      kind: "branch",
      line: head.line,
      endLine: last.endLine,
      name: nameAt(head),
      from: described(arm),
      shape: `${kind} ${test} ${body}`,
      likenesses: [`${kind} ${test}`, `${nameAt(head)} ${body}`],
      edit: () => run && table.removed(arm, run),
    };
  }

  function tweakSite({ kind, node, edit }: Tweak): Site {
    const { line, endLine, brief } = node;
    const shape = shapes.of([node]);
    return {
      kind,
      line,
      endLine,
      name: nameAt(node),
      from: brief,
      shape,
      likenesses: [shape, shape],
      edit: () => edit,
    };
  }

  return downward.flatMap((node) => {
    if (inert.has(node) || node.children.length === 0) return [];
    const [name, body] = [names.get(node), node.get("body")];
    const sites = [...armsAt(node).map(branchSite), ...tweaksAt(node, table).map(tweakSite)];
    if (name && body) sites.push(functionSite(node, name, body));
    return exempt.has(node) ? sites.map((site) => ({ ...site, edit: () => undefined })) : sites;
  });
}

function runOf(statements: Node[]): Run | undefined {
  const [first, last] = [statements[0], statements.at(-1)];
  return first && last && { first, last };
}
