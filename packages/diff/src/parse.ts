import { ChangedLines } from "./changed-lines.ts";
import { type CleanPatch, toCleanPatch } from "./clean-patch.ts";
import { assertConsistent } from "./consistency.ts";
import { Cursor, lineNumberAt } from "./cursor.ts";
import { type FileDiff, filesOf } from "./files.ts";
import { type Outline, readOutline } from "./outline.ts";
import { type DiffErrorCode, Refusal } from "./refusal.ts";
import type { Side } from "./section.ts";

export const MAX_DIFF_BYTES = 64 * 1024 * 1024;

export interface DiffError {
  code: DiffErrorCode;
  /** From 1. */
  line: number;
  message: string;
}

export interface Diff {
  /** In order. A series of mails lists a file once for each commit that changes it. */
  files: FileDiff[];
  /** There is nothing but the files' sections: no BOM, mail, prose or blank line. */
  bare: boolean;
  /** Whether `text` occurs inside one added or removed line. In a series, a line that is undone later doesn't count. */
  includes(side: Side, text: string): boolean;
  /** Those lines, without sign or line ending. */
  lines(side: Side): Iterable<string>;
  /** One for each commit, to be applied in turn: within one input, git reads every rename from the original tree. */
  cleanPatches(): CleanPatch[];
}

/** Reads a unified diff, or says why it cannot be trusted. No input makes it throw. */
export function parseDiff(bytes: Uint8Array): Diff | { error: DiffError } {
  if (bytes.length > MAX_DIFF_BYTES) {
    return { error: { code: "patch_too_large", line: 1, message: `the diff is over ${MAX_DIFF_BYTES >> 20} MB` } };
  }
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  try {
    const outline = readOutline(new Cursor(text));
    if (outline.commits.length === 0) throw absenceOfDiff(text);
    for (const sections of outline.commits) assertConsistent(sections);
    return toDiff(outline);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { error: { code: error.code, line: lineNumberAt(text, error.offset), message: error.message } };
  }
}

function absenceOfDiff(text: string): Refusal {
  if (/^(?:\xef\xbb\xbf)?\s*$/.test(text)) return new Refusal(0, "the diff is empty", "patch_empty");
  return new Refusal(
    0,
    "no line starts with diff --git or ---; a diff is UTF-8, not UTF-16, with LF or CRLF line ends",
  );
}

function toDiff({ commits, bare }: Outline): Diff {
  let changed: ChangedLines | undefined;
  const changedLines = (): ChangedLines => {
    changed ??= new ChangedLines(commits);
    return changed;
  };
  return {
    files: commits.flatMap(filesOf),
    bare,
    includes: (side, text) => changedLines().includes(side, text),
    lines: (side) => changedLines().lines(side),
    cleanPatches: () => commits.map(toCleanPatch),
  };
}
