// Why a run cannot do without any of its test files. Each reason completes "All test files ran, since …".
import { type Changes, foldersAbove, parentOf, type Reads, type Run } from "@veto/workspace";
import type { Inputs } from "./inputs.ts";
import { tiedTests } from "./ties.ts";

const firstAmong = (paths: Iterable<string>, among: ReadonlySet<string>): string | undefined =>
  [...paths].find((path) => among.has(path));

const quoted = (path: string): string => JSON.stringify(path || ".");

export function whyAllDepend(inputs: Inputs | undefined, changes: Changes): string | undefined {
  const path = inputs?.tests.size ? changes.firstAffecting(inputs.shared) : undefined;
  return path === undefined ? undefined : `${quoted(path)} has changed, and was read for all of them`;
}

/** What the files that did run have done that makes the hidden ones matter after all. */
export function whyHiddenMatter(
  { earlier, fresh, joined }: Record<"earlier" | "fresh" | "joined", Inputs>,
  hidden: readonly string[],
  changes: Changes,
): string | undefined {
  const isHidden = new Set(hidden);
  const [folders, above] = [new Set(hidden.map(parentOf)), new Set(hidden.flatMap((file) => [...foldersAbove(file)]))];
  const parts: [string, Reads][] = [["the command", fresh.shared], ["the runner", fresh.runner], ...fresh.tests];
  for (const [who, reads] of parts) {
    const missed =
      firstAmong([...reads.opened, ...reads.looked], isHidden) ??
      firstAmong(reads.moved, above) ??
      (reads === fresh.runner ? undefined : firstAmong(reads.listed, folders));
    if (missed !== undefined) return `in a run without some, ${who} used ${quoted(missed)}`;
    const spoilt = fresh.tests.has(who) ? firstAmong(reads.wrote, earlier.shared.opened) : undefined;
    if (spoilt !== undefined) return `${who} writes ${quoted(spoilt)}, which is read for all of them`;
  }
  const edited = firstAmong(changes.files, fresh.shared.opened);
  if (edited !== undefined) return `${quoted(edited)} has changed, and is now read for all of them`;
  const tied = firstAmong(tiedTests(joined.tests), isHidden);
  return tied && `${tied} now shares a file with a test that had to run`;
}

export function withReason(run: Run, why: string | undefined): Run {
  if (why === undefined) return run;
  return { ...run, log: Buffer.concat([Buffer.from(`[veto] All test files ran, since ${why}.\n`), run.log]) };
}
