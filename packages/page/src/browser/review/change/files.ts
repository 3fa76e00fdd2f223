import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";

export interface ChangedFile {
  path: string;
  /** What happened to it besides its lines, such as "renamed from a.js". */
  notes: string[];
  added: number;
  removed: number;
  hunks: StructuredPatchHunk[];
}

const KINDS = new Map([
  ["100755", "executable"],
  ["120000", "symbolic link"],
  ["160000", "submodule"],
]);

/** Undefined for text that is no diff: a rejected patch may be anything. */
export function filesOf(diff: string): ChangedFile[] | undefined {
  try {
    // In a patch that was saved with CRLF, the headers have it too.
    const text = /^[^\n]*\r\n/.test(diff) ? diff.replaceAll("\r\n", "\n") : diff;
    const files = parsePatch(text.replace(/^\uFEFF/, ""));
    return files.length > 0 && files.every(({ newFileName }) => newFileName) ? files.map(toFile) : undefined;
  } catch {
    return undefined;
  }
}

function toFile(patch: StructuredPatch): ChangedFile {
  const { hunks, oldMode, newMode } = patch;
  const [from, to] = [patch.oldFileName, patch.newFileName].map((name) =>
    name === "/dev/null" ? undefined : name?.replace(/^[ab]\//, ""),
  );
  const notes = [
    (patch.isCreate || !from) && "new",
    (patch.isDelete || !to) && "deleted",
    from && to && from !== to && `${patch.isCopy ? "copied" : "renamed"} from ${from}`,
    oldMode && newMode ? `mode ${oldMode} to ${newMode}` : KINDS.get(newMode ?? ""),
    patch.isBinary && "binary",
  ];
  const count = (sign: string): number =>
    hunks.reduce((sum, { lines }) => lines.reduce((more, line) => more + Number(line[0] === sign), sum), 0);
  return {
    path: to ?? from ?? "",
    notes: notes.flatMap((note) => note || []),
    added: count("+"),
    removed: count("-"),
    hunks,
  };
}
