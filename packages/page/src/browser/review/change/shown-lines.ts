import type { StructuredPatchHunk } from "diff";
import type { ChangeData, HunkData } from "react-diff-view";
import { counted } from "../../data/format.ts";

const LINE_CHARACTERS = 2000;
/** Characters that draw nothing, or that reorder the text around them, could make a line read as other code than it is. */
const INVISIBLE = /(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

export function visible(text: string): string {
  return text.replace(
    INVISIBLE,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );
}

/**
 * The first `limit` lines of a file's diff and those at the new side's lines `wanted`, in the form that the view takes.
 * A hunk is split where lines are left out, and `hidden` counts those.
 */
export function shownLines(
  all: StructuredPatchHunk[],
  limit: number,
  wanted: ReadonlySet<number>,
): { hunks: HunkData[]; hidden: number } {
  const hunks: HunkData[] = [];
  let [seen, hidden] = [0, 0];
  for (const { oldStart, newStart, lines } of all) {
    const isCrlf = lines.every((line) => line.endsWith("\r") || line.startsWith("\\"));
    let [oldLine, newLine] = [oldStart, newStart];
    let open: HunkData | undefined;
    for (const [at, line] of lines.entries()) {
      const sign = line[0];
      if (sign === "\\") continue;
      if (++seen <= limit || (sign !== "-" && wanted.has(newLine))) {
        if (!open) {
          open = { content: "", oldStart: oldLine, newStart: newLine, oldLines: 0, newLines: 0, changes: [] };
          hunks.push(open);
        }
        const ending = lines[at + 1]?.startsWith("\\") && sign !== " " ? " ⟨no newline⟩" : "";
        open.changes.push(
          changeOf(sign, contentOf(isCrlf ? line.slice(1, -1) : line.slice(1)) + ending, oldLine, newLine),
        );
      } else {
        open = undefined;
        hidden += 1;
      }
      if (sign !== "+") oldLine += 1;
      if (sign !== "-") newLine += 1;
    }
  }
  return { hunks, hidden };
}

function contentOf(text: string): string {
  const more = text.length - LINE_CHARACTERS;
  return visible(text.slice(0, LINE_CHARACTERS)) + (more > 0 ? ` ⟨${counted(more, "more character")}⟩` : "");
}

function changeOf(sign: string | undefined, content: string, oldLine: number, newLine: number): ChangeData {
  if (sign === "+") return { type: "insert", isInsert: true, content, lineNumber: newLine };
  if (sign === "-") return { type: "delete", isDelete: true, content, lineNumber: oldLine };
  return { type: "normal", isNormal: true, content, oldLineNumber: oldLine, newLineNumber: newLine };
}
