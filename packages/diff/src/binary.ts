import type { Cursor } from "./cursor.ts";
import { Refusal } from "./refusal.ts";
import { type Body, NO_BODY } from "./section.ts";

const BLOCK = /^(?:literal|delta) \d{1,15}$/;
const BASE85_LINE = /^[A-Za-z][0-9A-Za-z!#$%&()*+;<=>?@^_`{|}~-]{5,65}$/;
/** A line's first letter gives the number of bytes that it encodes. */
const LENGTHS = " ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

export const BINARY_NOTE = /^Binary files .* differ$/s;

/** Reads `GIT binary patch`, its block of data, and the reverse block if there is one. Nothing is inflated. */
export function readBinaryPatch(cursor: Cursor): Body {
  const start = cursor.offset;
  cursor.take();
  readBlock(cursor);
  if (BLOCK.test(cursor.peek())) readBlock(cursor);
  return { ...NO_BODY, text: cursor.text.slice(start, cursor.offset) };
}

function readBlock(cursor: Cursor): void {
  if (!BLOCK.test(cursor.peek())) throw new Refusal(cursor.offset, "expected literal or delta, and a size");
  cursor.take();
  do {
    const { offset } = cursor;
    const line = cursor.take();
    const expected = 1 + 5 * Math.ceil(LENGTHS.indexOf(line.charAt(0)) / 4);
    if (line.length !== expected || !BASE85_LINE.test(line)) throw new Refusal(offset, "the binary data is damaged");
  } while (cursor.peek() !== "");
  cursor.take();
}
