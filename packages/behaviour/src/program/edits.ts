import { parse } from "@veto/syntax";
import { type ChangedFile, type Hunk, pathOf, type Side } from "../project.ts";

/** Hunks of one file that can be undone only together. */
export interface Edit {
  file: ChangedFile;
  hunks: Hunk[];
}

/** Past so many hunks, a file's are one edit. */
const MAX_HUNKS = 40;

export function linesOf({ hunks }: Edit, side: Side): number[] {
  return hunks.flatMap(({ oldLine, newLine, removed, added }) =>
    (side === "base" ? removed : added).map((_, index) => (side === "base" ? oldLine : newLine) + index),
  );
}

export const textOf = ({ hunks }: Edit, side: Side): string =>
  hunks.flatMap(({ removed, added }) => (side === "base" ? removed : added)).join("\n");

/** The texts of the change's files once these edits are undone. Null for a file that is then gone. */
export function undone(edits: Edit[]): Map<string, string | null> {
  const texts = new Map<string, string | null>();
  for (const file of new Set(edits.map((edit) => edit.file))) {
    const hunks = edits.filter((edit) => edit.file === file).flatMap((edit) => edit.hunks);
    texts.set(pathOf(file), file.base && file.head ? withoutHunks(file.head.text, hunks) : (file.base?.text ?? null));
  }
  return texts;
}

function withoutHunks(text: string, hunks: Hunk[]): string {
  const lines = text.split(/\r?\n/);
  for (const { newLine, added, removed } of hunks.toSorted((a, b) => b.newLine - a.newLine)) {
    lines.splice(newLine - 1, added.length, ...removed);
  }
  return lines.join(text.includes("\r\n") ? "\r\n" : "\n");
}

/** A hunk that leaves broken syntax behind when it is undone, such as the first half of a `try`, joins the next. */
export async function editsIn(file: ChangedFile): Promise<Edit[]> {
  const { base, head, hunks } = file;
  if (!base || !head || hunks.length <= 1 || hunks.length > MAX_HUNKS) return hunks.length > 0 ? [{ file, hunks }] : [];
  const isBroken = async (some: Hunk[]): Promise<boolean> => {
    const tree = await parse({ path: head.path, text: withoutHunks(head.text, some) });
    return (
      tree?.isBroken !== false ||
      tree.downward.some(({ type, parts }) => type === "block" && parts.length === 0 && head.path.endsWith(".py"))
    );
  };
  if (await isBroken([])) return [{ file, hunks }];
  const edits: Edit[] = [];
  let open: Hunk[] = [];
  for (const hunk of hunks) {
    open.push(hunk);
    if (await isBroken(open)) continue;
    edits.push({ file, hunks: open });
    open = [];
  }
  while (open.length > 0 && edits.length > 0 && (await isBroken(open))) open = [...(edits.pop()?.hunks ?? []), ...open];
  return open.length > 0 ? [...edits, { file, hunks: open }] : edits;
}
