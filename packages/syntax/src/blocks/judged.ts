import type { Edit } from "../edit.ts";
import { groupBy, unmatched } from "../group.ts";
import { compared, type Piece } from "../mutants/counterparts.ts";
import type { Block } from "./block.ts";
import type { OuterStatement } from "./pieces.ts";

/** A block or an outer statement, on either side of the change. */
export interface Found extends Piece {
  block?: Block;
  /** Where its probe would go. */
  edits?: { open: Edit; close: Edit } | undefined;
  statement?: OuterStatement["statement"];
  /** What to say of it, should it be gone. */
  asLost?: Block["lost"][number] | undefined;
}

/** Says of each block what the change did to it, and gives those that it touches with the ones around them. */
export function judged(before: Found[], after: Found[]): Found[] {
  const withBlocks = after.filter(({ block }) => block);
  const files = new Map(withBlocks.flatMap(({ block }) => (block?.kind === "file" ? [[block.path, block]] : [])));
  const { changed, added, lost } = compared(
    before,
    after.filter(({ block }) => block?.kind !== "file"),
  );
  for (const piece of outOfOrder(before, after)) changed.add(piece);
  for (const { path, asLost } of lost) if (asLost) files.get(path)?.lost.push(asLost);

  /** The blocks that are, or are in, a named function that is as it was. */
  const settled = new Set<number | undefined>();
  for (const piece of after) {
    const { block, statement, isTouched } = piece;
    if (statement && changed.has(piece))
      files.get(piece.path)?.statements.push({ ...statement, isNew: added.has(piece) });
    if (!block || block.kind === "file") continue;
    const isNamed = piece.kind === "function";
    if (isNamed ? !changed.has(piece) : settled.has(block.parent)) settled.add(block.id);
    // A new early return makes a rest of old statements.
    else if (changed.has(piece) && (isTouched || block.kind !== "rest"))
      block.change = added.has(piece) && isTouched ? "new" : "edited";
    block.isStub &&= block.change === "new";
    if (block.isStub) block.exempt = undefined;
  }
  for (const file of files.values()) {
    if (file.change === "same" && file.statements.length + file.lost.length > 0) file.change = "edited";
  }

  const parents = new Set<number | undefined>();
  const wanted = withBlocks.reverse().filter(({ block, isTouched }) => {
    const isWanted = isTouched || block?.kind === "file" || block?.change !== "same" || parents.has(block.id);
    if (isWanted) parents.add(block?.parent);
    return isWanted;
  });
  return wanted.reverse();
}

/** The statements with an effect that now run in another order or file, as when a route comes before its guard. */
function outOfOrder(before: Found[], after: Found[]): Found[] {
  const effectsByPath = (pieces: Found[]): Map<string, Found[]> =>
    groupBy(pieces, ({ kind, path }) => (kind === "effect" ? [path] : []));
  const old = effectsByPath(before);
  return [...effectsByPath(after)].flatMap(([path, now]) => {
    const was = old.get(path) ?? [];
    const [gone = [], fresh = []] = unmatched(was, now, ({ shape }) => shape);
    const unpaired = new Set([...gone, ...fresh]);
    const order = was.filter((piece) => !unpaired.has(piece)).map(({ shape }) => shape);
    return [
      ...fresh,
      ...now.filter((piece) => !unpaired.has(piece)).filter(({ shape }, index) => shape !== order[index]),
    ];
  });
}
