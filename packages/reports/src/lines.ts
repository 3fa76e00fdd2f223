/** The lines of a text, one at a time, so that a report of short lines takes no more memory than its text. */
export function* linesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const newline = text.indexOf("\n", start);
    const end = newline === -1 ? text.length : newline;
    yield text.slice(start, end).trimEnd();
    start = end + 1;
  }
}
