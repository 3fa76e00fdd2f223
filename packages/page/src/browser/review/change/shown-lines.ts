import type { StructuredPatchHunk } from "diff";
import type { ChangeData, HunkData } from "react-diff-view";
import { counted } from "../../data/format.ts";

const LINE_CHARACTERS = 2000;
export const CONTEXT_LINES = 3;

export interface Selection {
  /** How many lines to show, besides those that are `wanted`. */
  limit: number;
  /** Lines of the new side. */
  wanted: ReadonlySet<number>;
  /** With this, only the lines that it accepts count, and those around them. */
  only?: ((change: ChangeData) => boolean) | undefined;
}

/**
 * Some lines of a file's diff, in the form that the view takes. A hunk is split where lines are left out, and `hidden`
 * counts those that a higher limit would show.
 */
export function shownLines(all: StructuredPatchHunk[], selection: Selection): { hunks: HunkData[]; hidden: number } {
  const { limit, wanted, only } = selection;
  const hunks: HunkData[] = [];
  let [seen, hidden] = [0, 0];
  for (const hunk of all) {
    const rows = readRows(hunk);
    const isChosen = only && rows.map(({ change }) => only(change));
    let open: HunkData | undefined;
    for (const [at, { change, oldLine, newLine }] of rows.entries()) {
      const counts = isChosen?.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).includes(true) ?? true;
      if ((counts && ++seen <= limit) || (change.type !== "delete" && wanted.has(newLine))) {
        if (!open) {
          open = { content: "", oldStart: oldLine, newStart: newLine, oldLines: 0, newLines: 0, changes: [] };
          hunks.push(open);
        }
        open.changes.push(change);
      } else {
        open = undefined;
        if (counts) hidden += 1;
      }
    }
  }
  return { hunks, hidden };
}

interface Row {
  change: ChangeData;
  oldLine: number;
  newLine: number;
}

function readRows({ oldStart, newStart, lines }: StructuredPatchHunk): Row[] {
  const isCrlf = lines.every((line) => line.endsWith("\r") || line.startsWith("\\"));
  const rows: Row[] = [];
  let [oldLine, newLine] = [oldStart, newStart];
  for (const [at, line] of lines.entries()) {
    const sign = line[0];
    if (sign === "\\") continue;
    const ending = lines[at + 1]?.startsWith("\\") && sign !== " " ? " ⟨no newline⟩" : "";
    const content = shortened(isCrlf ? line.slice(1, -1) : line.slice(1)) + ending;
    rows.push({ change: toChange(sign, content, oldLine, newLine), oldLine, newLine });
    if (sign !== "+") oldLine += 1;
    if (sign !== "-") newLine += 1;
  }
  return rows;
}

function shortened(text: string): string {
  const more = text.length - LINE_CHARACTERS;
  return more > 0 ? `${text.slice(0, LINE_CHARACTERS)} ⟨${counted(more, "more character")}⟩` : text;
}

function toChange(sign: string | undefined, content: string, oldLine: number, newLine: number): ChangeData {
  if (sign === "+") return { type: "insert", isInsert: true, content, lineNumber: newLine };
  if (sign === "-") return { type: "delete", isDelete: true, content, lineNumber: oldLine };
  return { type: "normal", isNormal: true, content, oldLineNumber: oldLine, newLineNumber: newLine };
}
