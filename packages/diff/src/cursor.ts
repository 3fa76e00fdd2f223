const CR = 13;

/**
 * A position at the start of a line. The text holds one character for each byte of the diff: files in any encoding
 * pass through unharmed, and finding a newline costs far less than it does in a Buffer.
 */
export class Cursor {
  readonly text: string;
  offset = 0;

  constructor(text: string) {
    this.text = text;
  }

  get done(): boolean {
    return this.offset >= this.text.length;
  }

  get endsInCrlf(): boolean {
    return this.text.charCodeAt(endOfLine(this.text, this.offset) - 1) === CR;
  }

  at(prefix: string): boolean {
    return this.text.startsWith(prefix, this.offset);
  }

  /** The line, without its LF or CRLF. */
  peek(): string {
    const end = endOfLine(this.text, this.offset);
    return this.text.slice(this.offset, this.text.charCodeAt(end - 1) === CR ? end - 1 : end);
  }

  take(): string {
    const line = this.peek();
    this.offset = endOfLine(this.text, this.offset) + 1;
    return line;
  }
}

export function endOfLine(text: string, offset: number): number {
  const newline = text.indexOf("\n", offset);
  return newline < 0 ? text.length : newline;
}

/** From 1. An offset past the end is on the last line. */
export function lineNumberAt(text: string, offset: number): number {
  const last = Math.min(offset, text.length - 1);
  let line = 1;
  for (let end = endOfLine(text, 0); end < last; end = endOfLine(text, end + 1)) line += 1;
  return line;
}

export function fromBytes(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, "latin1").toString() : bytes;
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** A piece of the diff, fit for a message. */
export function excerpt(bytes: string): string {
  return JSON.stringify(fromBytes(bytes.slice(0, 120)));
}
