import { setImmediate } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";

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
