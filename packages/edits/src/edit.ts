/** One file before and after a change. A side that lacks the file has no text. */
export interface Edit {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** The text without a byte order mark, and with one kind of line end. */
export function tidied(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** Whether the file is on both sides, and `reduce` makes the same text of them. */
export function isAlikeUnder({ before, after }: Edit, reduce: (text: string) => string): boolean {
  return before !== undefined && after !== undefined && reduce(tidied(before)) === reduce(tidied(after));
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
