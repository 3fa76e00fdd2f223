import {
  ancestorsOf,
  functionsIn,
  type Node,
  operationOf,
  parse,
  type Source,
  statementsOf,
  unwrapped,
} from "@veto/syntax";
import { type Edit, linesOf } from "./program/edits.ts";
import { nodesIn } from "./program/module.ts";
import type { ChangedFile, Side } from "./project.ts";

/** Something that keeps a function from going wrong. */
interface Safeguard {
  kind: "guard" | "boundary" | "error path" | "lock";
  /** The same for two spellings of it. */
  key: string;
  node: Node;
}

export interface Loss {
  edit: Edit;
  kind: Safeguard["kind"];
  /** The old code. */
  text: string;
}

const LOCK = /^[\w.()]*\.(R?Lock|lock|acquire|lockInterruptibly)$/;
const DISCARD = /^(_|[\w\s,]+,\s*_) :?= .*\(|^let _ = .*\(|\.(ok\(\);|unwrap_or(_default|_else)?\()/;
const ORDER = /^[<>]=?$/;

/**
 * The safeguards that these edits remove from functions which stay, and that no edit of the change adds again.
 * This is for code that cannot be replayed, and goes by syntax alone.
 */
export async function lostSafeguards(edits: Edit[], all: Edit[]): Promise<Loss[]> {
  const inEdits = async (some: Edit[], side: Side): Promise<(Safeguard & { edit: Edit })[]> => {
    const found = [];
    for (const edit of some) found.push(...(await safeguardsIn(edit, side)).map((it) => ({ ...it, edit })));
    return found;
  };
  const [removed, added] = [await inEdits(all, "base"), await inEdits(all, "head")];
  const gone = removed.filter((it) => !added.some(({ key }) => key === it.key));
  const fresh = added.filter((it) => !removed.some(({ key }) => key === it.key));
  const losses: Loss[] = [];
  for (const lost of gone.filter(({ edit }) => edits.includes(edit))) {
    const kind = (await staysIn(lost.edit.file, lost.node)) ? lossOf(lost, gone, fresh) : undefined;
    if (kind && !losses.some(({ edit }) => edit === lost.edit))
      losses.push({ edit: lost.edit, kind, text: headOf(lost.node) });
  }
  for (const edit of edits.filter((it) => it.file.base && !losses.some((loss) => loss.edit === it))) {
    const text = await newDiscardIn(edit);
    if (text) losses.push({ edit, kind: "error path", text });
  }
  return losses;
}

const headOf = (node: Node): string => node.brief.replace(/ ?[{:]( .*)?$/, "").slice(0, 80);

function lossOf(
  lost: Safeguard & { edit: Edit },
  gone: Safeguard[],
  fresh: Safeguard[],
): Safeguard["kind"] | undefined {
  if (lost.kind === "boundary") {
    const [, subject, limit] = lost.key.split("\0");
    // The same things are compared, or the same thing with another number, and the line between the two cases has moved.
    const hasMoved = ({ kind, key }: Safeguard): boolean => {
      const [, other, otherLimit] = key.split("\0");
      return (
        kind === "boundary" &&
        other === subject &&
        (otherLimit === limit || [limit, otherLimit].every((it) => it === "#"))
      );
    };
    return fresh.some(hasMoved) ? "boundary" : undefined;
  }
  const text = lost.edit.hunks.flatMap(({ added }) => added).join("\n");
  // The function now returns what a call does, error and all, or a library does the check.
  if (
    lost.kind === "error path" &&
    /\breturn [\w.]+\(|\?[;.)]|\b(require\w*|check[A-Z]\w*|ensure!|ok_or\w*)\(/.test(text)
  )
    return undefined;
  if (
    lost.kind === "guard" &&
    /\b([mM](in|ax)|clamp|checked_\w+|saturating_\w+|[fF]ilter|getOrDefault|unwrap_or\w*|require\w*|[cC]ontains\w*|any\w*|all\w*|some|every|find\w*)\(|\?\.|\?\?/.test(
      text,
    )
  )
    return undefined;
  const distinct = (some: Safeguard[]): number =>
    new Set(some.filter(({ kind }) => kind === lost.kind).map(({ key }) => key)).size;
  return distinct(gone) > distinct(fresh) ||
    (lost.kind === "lock" && fresh.some(({ key }) => /RLock/.test(key) && !/RLock/.test(lost.key)))
    ? lost.kind
    : undefined;
}

/** Whether the change's version still has the function around a node of the base's. */
async function staysIn({ base, head }: ChangedFile, node: Node): Promise<boolean> {
  const around = (base && (await functionsIn(base)))?.find(({ start, end }) => start <= node.start && node.end <= end);
  return around !== undefined && ((head && (await functionsIn(head))) ?? []).some(({ name }) => name === around.name);
}

async function nodesOn(source: Source | undefined, lines: number[]): Promise<Node[]> {
  const wanted = new Set(lines);
  return ((source && (await parse(source)))?.downward ?? []).filter((node) => wanted.has(node.line));
}

async function safeguardsIn(edit: Edit, side: Side): Promise<Safeguard[]> {
  const nodes = await nodesOn(edit.file[side], linesOf(edit, side));
  const constants = await constantsIn(edit.file[side]);
  return nodes.flatMap((node) => [
    ...locksAt(node),
    ...errorPathsAt(node),
    ...boundariesAt(node, constants),
    ...guardsAt(node, side),
  ]);
}

const spelled = (node: Node | undefined): string => (node ? unwrapped(node).brief.replace(/\s/g, "") : "");

function locksAt(node: Node): Safeguard[] {
  const callee = node.role === "call" ? (node.brief.split("(", 1)[0] ?? "") : "";
  const isLock =
    node.type === "synchronized" || LOCK.test(callee) || (node.type === "with_item" && /lock|mutex/i.test(node.text));
  const holder = ancestorsOf(node)
    .findLast(({ role }) => role === "function")
    ?.get("name")?.text;
  return isLock
    ? [{ kind: "lock", key: `${holder} ${callee || "lock"}`, node: node.isNamed ? node : (node.parent ?? node) }]
    : [];
}

function errorPathsAt(node: Node): Safeguard[] {
  const raises = /^(throw|raise)_statement$/.test(node.type) || node.type === "try_expression";
  const fails =
    node.role === "call" &&
    /^(panic!?|Err|bail!|assert\w*!|errors\.New|fmt\.Errorf|[\w.]*require[A-Z]\w*)\(/.test(node.brief);
  const passesOn = node.type === "return_statement" && /[ ,]err$/.test(node.brief);
  // Two paths with the same words are told apart by what leads to them.
  const guard = ancestorsOf(node).findLast(({ role }) => role === "if");
  const key = `${node.brief} ${guard?.get("initializer")?.brief ?? guard?.previous?.brief.slice(0, 60) ?? ""}`;
  return raises || fails || passesOn ? [{ kind: "error path", key: passesOn ? key : node.brief, node }] : [];
}

async function constantsIn(source: Source | undefined): Promise<Map<string, number>> {
  const found = source?.text.matchAll(/\b([A-Za-z_]\w*)(?:\s*:\s*\w+)?\s*=\s*(\d[\d_]*)[LlUu]?\s*;?\s*$/gm) ?? [];
  return new Map(
    Array.from(found, ([, name = "", value = ""]) => [name, Number(value.replaceAll("_", ""))] as const).filter(
      ([name]) => /[A-Z]/.test(name),
    ),
  );
}

/** `a < b`, `b > a` and `a >= b` all draw the same line, and so do `n < 5` and `n <= 4`. */
function boundariesAt(node: Node, constants: Map<string, number>): Safeguard[] {
  const operation = operationOf(node);
  if (!operation || !ORDER.test(operation.operator.text)) return [];
  const numberIn = (text: string): number =>
    constants.get(text) ?? (/^-?\d/.test(text) ? Number(text.replace(/[_Llfu]/g, "")) : Number.NaN);
  const [left, right] = [spelled(operation.left), spelled(operation.right)];
  const isSwapped = Number.isNaN(numberIn(right)) && (!Number.isNaN(numberIn(left)) || right < left);
  const [subject, limit] = isSwapped ? [right, left] : [left, right];
  const isAbove = /^(<=|>)$/.test(operation.operator.text) !== isSwapped;
  const number = numberIn(limit);
  const key = Number.isNaN(number)
    ? `${isAbove}\0${subject}\0${limit}`
    : `${number + (isAbove ? 0.5 : -0.5)}\0${subject}\0#`;
  return [{ kind: "boundary", key, node }];
}

/** Each term of a condition. On the base only those that leave count, and on the change any that could stand for one. */
function guardsAt(node: Node, side: Side): Safeguard[] {
  if (side === "head" && node.role === "case") return [{ kind: "guard", key: node.brief, node }];
  const isTerm = (part: Node): boolean => !/^(&&|\|\||and|or)$/.test(operationOf(part)?.operator.text ?? "");
  const termsIn = (part: Node): Node[] =>
    isTerm(unwrapped(part)) ? [unwrapped(part)] : unwrapped(part).parts.flatMap(termsIn);
  const isReturned =
    side === "head" &&
    node.role === "operation" &&
    /^(return_statement|expression_list|block)$/.test(node.parent?.type ?? "") &&
    /[<>=!]=|[<>]|&&|\|\|/.test(node.brief);
  const condition = isReturned ? node : /^(if|ternary)$/.test(node.role ?? "") ? node.get("condition") : undefined;
  const last = statementsOf([node.get("consequence") ?? node]).at(-1);
  const leaves = nodesIn(last)
    .slice(0, 2)
    .some(({ role, brief }) => role === "exit" || /^(panic|bail)!?\(/.test(brief));
  if (!condition || (side === "base" && (!leaves || node.get("alternative"))) || /^err != nil$/.test(condition.brief))
    return [];
  return termsIn(condition).map((term) => ({ kind: "guard", key: spelled(term), node: term }));
}

/** A new statement that throws an error away, where the old code had one that handled it. */
async function newDiscardIn(edit: Edit): Promise<string | undefined> {
  const discards = async (side: Side): Promise<Node[]> =>
    (await nodesOn(edit.file[side], linesOf(edit, side))).filter((node) => {
      if (node.role === "catch") return !nodesIn(node).some(({ type }) => /^(throw|raise)_statement$/.test(type));
      return (
        /\.(go|rs)$/.test(node.path) &&
        /_(statement|declaration)$/.test(node.type) &&
        node.line === node.endLine &&
        DISCARD.test(node.brief)
      );
    });
  const [before, after] = [await discards("base"), await discards("head")];
  const removed = edit.hunks.flatMap((hunk) => hunk.removed).join("\n");
  const lost = after.find((node) => {
    // The call whose failure is now swallowed was there before.
    const calls = nodesIn(node.role === "catch" ? node.parent?.get("body") : node).filter(
      ({ role }) => role === "call",
    );
    return calls.some((call) => removed.includes(call.brief.split("(", 1)[0] ?? "\0"));
  });
  return after.length > before.length && lost ? headOf(lost) : undefined;
}
