import { type Cursor, endOfLine, excerpt } from "./cursor.ts";
import { Refusal } from "./refusal.ts";
import { type Body, NO_BODY } from "./section.ts";

const HEADER = /@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@/y;
/** The words depend on the writer's language. git asks for this length, and a carriage return may be gone when it looks. */
const NO_NEWLINE = /^\\ [^\r\n]{9}/;
const LF = 10;
const CR = 13;
const SPACE = 32;
const PLUS = 43;
const MINUS = 45;
const BACKSLASH = 92;

/** Lines on one side of a hunk: how many come before it, and how many it has. */
interface Range {
  before: number;
  count: number;
}

interface Lines {
  context: number;
  /** A side's last line has no newline, so the file ends here. */
  endsFile: boolean;
}

/** Reads the one or more hunks that must follow `---` and `+++`. */
export function readHunks(cursor: Cursor, crlf: boolean): Body {
  const start = cursor.offset;
  const body = { ...NO_BODY };
  let oldEnd = 0;
  let newEnd = 0;
  let ended = false;
  do {
    const offset = cursor.offset;
    const [before, after] = readHeader(cursor);
    if (ended) throw new Refusal(offset, "a hunk follows the end of the file");
    if (before.before < oldEnd || after.before < newEnd) {
      throw new Refusal(offset, "this hunk overlaps the one before it, or is out of order");
    }
    const { context, endsFile } = readLines(cursor, before.count, after.count, crlf);
    if (context === before.count && context === after.count) throw new Refusal(offset, "this hunk changes nothing");
    if (context === 0 && before.before - oldEnd !== after.before - newEnd) {
      throw new Refusal(offset, "this hunk has no context, and its two line numbers name different places");
    }
    oldEnd = before.before + before.count;
    newEnd = after.before + after.count;
    ended = endsFile;
    body.hunks += 1;
    body.removed += before.count - context;
    body.added += after.count - context;
    body.anchored &&= context > 0;
  } while (cursor.at("@@"));
  body.text = cursor.text.slice(start, cursor.offset);
  body.oldIsEmpty = oldEnd === 0;
  body.newIsEmpty = newEnd === 0;
  return body;
}

function readHeader(cursor: Cursor): [Range, Range] {
  const { text, offset } = cursor;
  HEADER.lastIndex = offset;
  const match = HEADER.exec(text);
  if (!match) {
    const found = cursor.done ? "the end of the diff" : excerpt(cursor.peek());
    throw new Refusal(offset, `expected a hunk header such as @@ -1,3 +1,4 @@, but found ${found}`);
  }
  cursor.offset = endOfLine(text, offset) + 1;
  return [
    toRange(Number(match[1]), Number(match[2] ?? 1), offset),
    toRange(Number(match[3]), Number(match[4] ?? 1), offset),
  ];
}

function toRange(start: number, count: number, offset: number): Range {
  if (count > 0 && start === 0) throw new Refusal(offset, "this hunk starts at line 0, but lines count from 1");
  // An empty range is named after the line before it.
  return { before: count === 0 ? start : start - 1, count };
}

/** The parser's hot loop: one search for each line, and no allocation. */
function readLines(cursor: Cursor, oldCount: number, newCount: number, crlf: boolean): Lines {
  const { text } = cursor;
  let { offset } = cursor;
  let oldLeft = oldCount;
  let newLeft = newCount;
  let context = 0;
  let endsFile = false;
  while (oldLeft > 0 || newLeft > 0) {
    const sign = offset < text.length ? text.charCodeAt(offset) : 0;
    if (sign === PLUS) newLeft -= 1;
    else if (sign === MINUS) oldLeft -= 1;
    // Editors strip the one space of an empty line of context.
    else if (sign === SPACE || sign === LF || (crlf && sign === CR && text.charCodeAt(offset + 1) === LF)) {
      oldLeft -= 1;
      newLeft -= 1;
      context += 1;
    } else
      throw new Refusal(offset, `the hunk ends ${oldLeft} old and ${newLeft} new lines short of its header's counts`);
    if (oldLeft < 0 || newLeft < 0) {
      throw new Refusal(offset, `the hunk has more ${oldLeft < 0 ? "old" : "new"} lines than its header counts`);
    }
    offset = endOfLine(text, offset) + 1;
    if (offset < text.length && text.charCodeAt(offset) === BACKSLASH) {
      offset = skipMarker(text, offset, (sign === PLUS || oldLeft === 0) && (sign === MINUS || newLeft === 0));
      endsFile = true;
    }
  }
  cursor.offset = offset;
  return { context, endsFile };
}

function skipMarker(text: string, offset: number, followsLastLine: boolean): number {
  const end = endOfLine(text, offset);
  if (!followsLastLine || !NO_NEWLINE.test(text.slice(offset, end))) {
    throw new Refusal(
      offset,
      'a backslash may only start "\\ No newline at end of file", after the last line of a side',
    );
  }
  return end + 1;
}
