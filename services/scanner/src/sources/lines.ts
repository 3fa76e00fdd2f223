export const MAX_LINE_BYTES = 8 * 1024 * 1024;

export interface Position {
  offset: number;
  /** The number of the line that `offset` is in. */
  line: number;
}

/**
 * Hands each whole line to `onLine`, as undefined if it is too long, and moves `position` past it.
 * Returns what follows the last newline in the same way, with its size.
 */
export async function forEachLine(
  chunks: AsyncIterable<Buffer>,
  position: Position,
  onLine: (text: string | undefined) => void,
): Promise<{ text: string | undefined; bytes: number }> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  const textWith = (chunk: Buffer, start: number, end: number): string | undefined => {
    if (heldBytes + end - start > MAX_LINE_BYTES) return undefined;
    if (heldBytes === 0) return chunk.toString("utf8", start, end);
    return Buffer.concat([...held, chunk.subarray(start, end)]).toString();
  };
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      onLine(textWith(chunk, start, end));
      position.offset += heldBytes + end - start + 1;
      position.line += 1;
      held = [];
      heldBytes = 0;
      start = end + 1;
    }
    heldBytes += chunk.length - start;
    if (heldBytes <= MAX_LINE_BYTES) held.push(chunk.subarray(start));
  }
  return { text: textWith(Buffer.alloc(0), 0, 0), bytes: heldBytes };
}
