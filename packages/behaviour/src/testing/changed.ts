import { diffArrays } from "diff";
import { Program } from "../program/program.ts";

/** A file before and after, with its hunks. */
export function changedFile(path, before, after) {
  const hunks = [];
  let [oldLine, newLine, open, context] = [1, 1, undefined, []];
  for (const { added, removed, value } of diffArrays(before.split("\n"), after.split("\n"))) {
    if (!added && !removed) [open, context] = [undefined, value.slice(-2)];
    else {
      if (!open) hunks.push({ path, oldLine, newLine, context, removed: [], added: [] });
      open = Object.assign(hunks.at(-1), { [added ? "added" : "removed"]: value });
    }
    if (!added) oldLine += value.length;
    if (!removed) newLine += value.length;
  }
  return { base: { path, text: before }, head: { path, text: after }, hunks };
}

/** What the sources alone say of a change to one file. */
export function programFor(path, before, after) {
  const dialect = path.endsWith(".py") ? "python" : "javascript";
  const changed = [changedFile(path, before, after)];
  return Program.read({ dialect, changed, data: [], callers: [], imported: [], entries: [] });
}
