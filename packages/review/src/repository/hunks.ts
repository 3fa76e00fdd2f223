import { diffArrays, diffWordsWithSpace } from "diff";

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

export interface LineRange {
  line: number;
  endLine: number;
}

const CONTEXT_LINES = 2;
/** A longer line loses what it shares with its other version, but for some characters on each side of a difference. */
const LONG_LINE = { chars: 300, kept: 60, maxEdits: 100 };
/** What is new in a line is shown up to this length. */
const MAX_SHOWN_CHARS = 1500;
/** Past this many edits a file counts as replaced, since the search is quadratic in them. */
const MAX_EDITS = 3000;

export const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));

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

/** Leaves out the middle of a long text, and says so. */
function shortened(text: string, maxChars: number): string {
  if (text.length <= maxChars + LONG_LINE.kept) return text;
  const half = maxChars / 2;
  return `${text.slice(0, half)}[… ${text.length - maxChars} characters cut …]${text.slice(-half)}`;
}

/** The two versions of a line, of which only what they share is cut. */
function shortenedPair(old: string, now: string): [string, string] {
  const isLong = Math.max(old.length, now.length) > LONG_LINE.chars;
  const parts = isLong && diffWordsWithSpace(old, now, { maxEditLength: LONG_LINE.maxEdits });
  if (!parts) return [shortened(old, MAX_SHOWN_CHARS), shortened(now, MAX_SHOWN_CHARS)];
  const without = (side: "added" | "removed"): string =>
    parts
      .filter((part) => !part[side])
      .map(({ value, added, removed }) => shortened(value, added || removed ? MAX_SHOWN_CHARS : 2 * LONG_LINE.kept))
      .join("");
  return [without("added"), without("removed")];
}

/** The hunks as a person reads them. */
export function printHunks(hunks: Hunk[]): string {
  return hunks
    .flatMap(({ path, newLine, context, removed, added }) => {
      const pairs = (removed.length > added.length ? removed : added).map((_, index) =>
        shortenedPair(removed[index] ?? "", added[index] ?? ""),
      );
      return [
        `@@ ${path}:${newLine}`,
        ...context.map((line) => ` ${shortened(line, LONG_LINE.chars)}`),
        ...pairs.slice(0, removed.length).map(([old]) => `-${old}`),
        ...pairs.slice(0, added.length).map(([, now]) => `+${now}`),
      ];
    })
    .join("\n");
}

/** A file's ranges are asked for one after another, and there may be thousands. */
let lastSplit = { text: "", lines: [] as string[] };

function linesIn(text: string, { line, endLine }: LineRange): string[] {
  if (lastSplit.text !== text) lastSplit = { text, lines: linesOf(text) };
  return lastSplit.lines.slice(line - 1, endLine);
}

/** Some lines of a file, with their numbers. */
export function printLines(text: string, range: LineRange): string {
  return linesIn(text, range)
    .map((content, index) => `${range.line + index}: ${shortened(content, MAX_SHOWN_CHARS)}`)
    .join("\n");
}

export const textOfLines = (text: string, range: LineRange): string => linesIn(text, range).join("\n");
