import { posix } from "node:path";
import { followMoves, languageOf, withTestsOf } from "@veto/syntax";
import type { Edits } from "@veto/workspace";
import type { Change, ChangedPath } from "../repository/change.ts";
import { movesAmong } from "./diff.ts";
import { mayHoldTests } from "./names.ts";
import { withRenames } from "./renames.ts";
import type { Split } from "./test-side.ts";

export interface Restored {
  edits: Edits;
  /** The files of the base that stay where the change has moved them. */
  followed: ChangedPath[];
}

/** The edits that put the base's test side, and nothing of the change's, beside the new code. */
export async function restoreTestSide(change: Change, split: Split): Promise<Restored> {
  const { tests, code } = split;
  const { base, head } = change.sources;
  const folderMoveOf = ({ from = "", to = "" }: ChangedPath): string => `${posix.dirname(from)}\0${posix.dirname(to)}`;
  const crossesFolders = ({ from, to }: ChangedPath): boolean =>
    from !== undefined && to !== undefined && posix.dirname(from) !== posix.dirname(to);
  const movedPackages = new Set(code.filter(crossesFolders).map(folderMoveOf));
  // A test that lies beside its code has to go along with it.
  const followed = tests.filter((test) => crossesFolders(test) && movedPackages.has(folderMoveOf(test)));

  const edits = new Map(
    change.filesOf(
      "base",
      tests.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()),
    ),
  );
  const [moves, renames] = [movesAmong([...code, ...followed]), await split.renames()];
  const movesAlong = new Set(followed);
  for (const test of moves.size + renames.size > 0 ? tests : []) {
    const [old] = await base.read(test.from === undefined ? [] : [test.from]);
    if (!old) continue;
    const source = await withRenames(old, renames);
    if (test.to === undefined || !movesAlong.has(test)) {
      const text = await followMoves(source, moves, base);
      if (text !== old.text) edits.set(old.path, await base.fileWith(old.path, text));
      continue;
    }
    edits.set(old.path, undefined);
    const text = withHeaderOf(test.to, (await head.text(test.to)) ?? "", source.text);
    edits.set(test.to, await base.fileWith(old.path, text));
  }
  for (const file of code.filter(({ to }) => mayHoldTests(to))) {
    const { before, after, unread } = await change.edited(file);
    const old = await withRenames(before ?? { path: after.path, text: "" }, renames);
    const text = !unread && (await withTestsOf(old, after));
    if (text) edits.set(after.path, await head.fileWith(after.path, text));
  }
  return { edits, followed };
}

/** A moved file names its new package, and reaches the rest of the tree by other paths. */
function withHeaderOf(path: string, moved: string, old: string): string {
  const clause = languageOf(path)?.layout.packageClause ?? /^/;
  const withoutPaths = (text: string): string => text.replace(clause, "").replace(/(["'])[\w.@/-]*\/[\w.@/-]+\1/g, "");
  if (withoutPaths(moved) === withoutPaths(old)) return moved;
  return old.replace(clause, (own) => clause.exec(moved)?.[0] ?? own);
}
