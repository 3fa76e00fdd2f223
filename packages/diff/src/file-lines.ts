import type { Cursor } from "./cursor.ts";
import { quotedLength, unquote } from "./quoting.ts";
import { Refusal } from "./refusal.ts";

export const NO_FILE = "/dev/null";

/** Where a terminal or an editor has turned the tab before a time into spaces. */
const SPACED_TIME = / \d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d{1,9})?(?: [+-]\d{4})?$/;

/** A `---` or a `+++` line. */
export interface FileLine {
  offset: number;
  name: string;
  quoted: boolean;
  /** What follows the name: a time or a revision. */
  note: string;
}

export function readFileLines(cursor: Cursor, format: "git" | "plain"): [FileLine, FileLine] {
  const before = readFileLine(cursor, format);
  if (!cursor.at("+++ ")) throw new Refusal(cursor.offset, "expected a +++ line after the --- line");
  return [before, readFileLine(cursor, format)];
}

function readFileLine(cursor: Cursor, format: "git" | "plain"): FileLine {
  const { offset } = cursor;
  const text = cursor.take().slice("+++ ".length);
  const quoted = text.startsWith('"');
  const written = quoted ? text.slice(0, quotedLength(text, offset)) : bareName(text, format);
  return { offset, name: unquote(written, offset), quoted, note: text.slice(written.length).trim() };
}

function bareName(text: string, format: "git" | "plain"): string {
  const tab = text.indexOf("\t");
  if (tab >= 0) return text.slice(0, tab);
  return format === "git" ? text : text.replace(SPACED_TIME, "").trimEnd();
}
