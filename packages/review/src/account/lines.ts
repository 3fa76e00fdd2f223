// Changed lines go by their numbers on the change. Lines that are only removed go by the line that follows them.
import { type Hunk, type LineRange, linesOf } from "../repository/hunks.ts";

const CONTEXT_LINES = 3;

export function linesOfHunk({ newLine, added }: Hunk): number[] {
  return added.length === 0 ? [newLine] : added.map((_, index) => newLine + index);
}

export function linesInRange({ line, endLine }: LineRange): number[] {
  return Array.from({ length: endLine - line + 1 }, (_, index) => line + index);
}

/** The parts of the hunks that hold these lines, each with the lines above it. `text` is the change's version. */
export function partsOfHunks(hunks: Hunk[], wanted: ReadonlySet<number>, text: string): Hunk[] {
  const all = linesOf(text);
  const parts: Hunk[] = [];
  let shownUntil = 0;
  for (const hunk of hunks) {
    for (const [first, last] of runsIn(linesOfHunk(hunk).filter((line) => wanted.has(line)))) {
      const [start, end] = [first - hunk.newLine, last - hunk.newLine + 1];
      // A removed line belongs with the added one at its place, and those that are left over with the last.
      const removed = hunk.removed.slice(start, end >= hunk.added.length ? undefined : end);
      const context = all.slice(Math.max(shownUntil, first - 1 - CONTEXT_LINES), first - 1);
      const added = hunk.added.slice(start, end);
      parts.push({ path: hunk.path, oldLine: hunk.oldLine + start, newLine: first, context, removed, added });
      shownUntil = first - 1 + added.length;
    }
  }
  return parts;
}

/** The lines must be in order. A gap that would be shown anyway, above the next run, does not end one. */
function runsIn(lines: number[]): [first: number, last: number][] {
  const runs: [number, number][] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last && line - last[1] <= CONTEXT_LINES + 1) last[1] = line;
    else runs.push([line, line]);
  }
  return runs;
}

/** Past so many hunks, all are shown, since each is judged by reading the file again. */
const MAX_SIFTED_HUNKS = 30;

/** The hunks whose undoing alone is more than a harmless edit. `isHarmless` is given the text without one. */
export function hunksThatMatter(text: string, hunks: Hunk[], isHarmless: (without: string) => unknown): Hunk[] {
  if (hunks.length < 2 || hunks.length > MAX_SIFTED_HUNKS) return hunks;
  const some = hunks.filter((hunk) => !isHarmless(withoutHunks(text, [hunk])));
  return some.length > 0 ? some : hunks;
}

/** The change's text, with these of its hunks as the base has them. */
export function withoutHunks(text: string, hunks: Hunk[]): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = linesOf(text);
  const parts: string[][] = [];
  let copied = 0;
  for (const { newLine, added, removed } of hunks) {
    parts.push(lines.slice(copied, newLine - 1), removed);
    copied = newLine - 1 + added.length;
  }
  return [...parts.flat(), ...lines.slice(copied)].join(lineEnd) + (text.endsWith("\n") ? lineEnd : "");
}
