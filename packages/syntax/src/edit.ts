export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** The edits must not overlap. */
export function edited(text: string, edits: Edit[]): string {
  let result = "";
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

export const replace = ({ start, end }: Omit<Edit, "text">, text: string): Edit => ({ start, end, text });
