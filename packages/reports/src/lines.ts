import { setImmediate } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { InvalidReport } from "./limits.ts";

const LINES_AT_A_TIME = 2000;

/** The lines of a text, one at a time, so that a report of short lines takes no more memory than its text. */
export function* linesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const newline = text.indexOf("\n", start);
    const end = newline === -1 ? text.length : newline;
    yield text.slice(start, end).trimEnd();
    start = end + 1;
  }
}

/** Visits each line, without its colours, and pauses now and then: a worker has locks to renew while it reads. */
export async function eachLine(text: string, visit: (line: string) => void): Promise<void> {
  let count = 0;
  for (const line of linesOf(text)) {
    visit(line.includes("\x1b") ? stripVTControlCharacters(line.replaceAll("\x1b(B", "")) : line);
    if (++count % LINES_AT_A_TIME === 0) await setImmediate();
  }
}

/** Read as UTF-8, each ASCII character of UTF-16 has a zero beside it. Gives the text back without a byte order mark. */
export function asUtf8(text: string): string {
  if (/^.{0,3}(?:[\t-~]\0){3}/s.test(text)) throw new InvalidReport("is UTF-16; write it as UTF-8");
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}
