import { diffArrays } from "diff";

/** Neighbouring lines that a change removes from a file and adds to it. */
export interface Hunk {
  path: string;
  /** Where it starts on each side, counted from 1. */
  oldLine: number;
  newLine: number;
  /** The unchanged lines above it. */
  context: string[];
  removed: string[];
  added: string[];
}

const CONTEXT_LINES = 2;
const LINE_CHARS = 300;
/** Past this many edits a file counts as replaced, since the search is quadratic in them. */
const MAX_EDITS = 3000;

const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));

export function hunksBetween(path: string, before: string, after: string): Hunk[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const parts = (old.length > 0 && now.length > 0 && diffArrays(old, now, { maxEditLength: MAX_EDITS })) || [
    { removed: true, added: false, value: old },
    { removed: false, added: true, value: now },
  ];
  const hunks: Hunk[] = [];
  let [oldLine, newLine] = [1, 1];
  let open: Hunk | undefined;
  let context: string[] = [];
  for (const { added, removed, value } of parts.filter((part) => part.value.length > 0)) {
    if (!added && !removed) [open, context] = [undefined, value.slice(-CONTEXT_LINES)];
    else {
      if (!open) {
        open = { path, oldLine, newLine, context, removed: [], added: [] };
        hunks.push(open);
      }
      open[added ? "added" : "removed"] = value;
    }
    if (!added) oldLine += value.length;
    if (!removed) newLine += value.length;
  }
  return hunks;
}

export function addedLinesOf(hunks: Hunk[]): Set<number> {
  return new Set(hunks.flatMap(({ newLine, added }) => added.map((_, index) => newLine + index)));
}

/** The hunks as a person reads them. */
export function printHunks(hunks: Hunk[]): string {
  const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line.slice(0, LINE_CHARS));
  return hunks
    .flatMap(({ path, newLine, context, removed, added }) => [
      `@@ ${path}:${newLine}`,
      ...signed(" ", context),
      ...signed("-", removed),
      ...signed("+", added),
    ])
    .join("\n");
}

/** What stays the same of the hunks when the lines around them change. */
export const substanceOf = (hunks: Hunk[]): unknown => hunks.map(({ path, removed, added }) => [path, removed, added]);

/** Some lines of a file, with their numbers. */
export function printLines(text: string, { line, endLine }: { line: number; endLine: number }): string {
  return linesOf(text)
    .slice(line - 1, endLine)
    .map((content, index) => `${line + index}: ${content.slice(0, LINE_CHARS)}`)
    .join("\n");
}

export function textOfLines(text: string, { line, endLine }: { line: number; endLine: number }): string {
  return linesOf(text)
    .slice(line - 1, endLine)
    .join("\n");
}
