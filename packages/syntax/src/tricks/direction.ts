import type { EditedFile } from "../edited-file.ts";
import type { Trick } from "./trick.ts";

/** The embeddings, overrides and isolates, also as their bytes read in a file that is otherwise not UTF-8. */
const CONTROL = /[\u202a-\u202e\u2066-\u2069]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]/;

/** The added lines that an editor may show in another order than a compiler reads them. */
export function reorderedLines({ before, after, added }: EditedFile): Trick[] {
  if (!CONTROL.test(after.text)) return [];
  const known = new Set(before?.text.split("\n").map((text) => text.trim()));
  const message = "A hidden direction character may show this line in another order than it runs in.";
  return after.text.split("\n").flatMap((text, index) => {
    const isNew = added.has(index + 1) && CONTROL.test(text) && !known.has(text.trim());
    return isNew ? { kind: "hides_code", line: index + 1, endLine: index + 1, message } : [];
  });
}
