import type { Source } from "./source.ts";

export interface EditedFile {
  before: Source | undefined;
  /** A deleted file has an empty text. */
  after: Source;
  /** The lines of `after` that the diff adds, counted from 1. */
  added: ReadonlySet<number>;
  /** Why one of the two versions could not be read. Its text then says nothing. */
  unread?: string | undefined;
}

/** Tells in constant time whether a range of lines holds an added one. */
export function addedIn({ after, added }: EditedFile): (range: { line: number; endLine: number }) => boolean {
  const totals = [0];
  const lines = after.text.split("\n").length;
  for (let line = 1; line <= lines; line++) totals.push((totals[line - 1] ?? 0) + Number(added.has(line)));
  return ({ line, endLine }) => (totals[Math.min(endLine, lines)] ?? 0) > (totals[line - 1] ?? 0);
}
