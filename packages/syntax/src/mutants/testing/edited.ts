import type { EditedFile } from "../../edited-file.ts";
import type { Mutant } from "../mutants.ts";

/** Counts as added all that lies between the lines which both texts begin and end with. */
export function edited(path: string, before: string | undefined, after: string): EditedFile {
  const [old, now] = [before?.split("\n") ?? [], after.split("\n")];
  let [head, tail] = [0, 0];
  while (head < old.length && old[head] === now[head]) head++;
  while (head + tail < old.length && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const added = new Set(now.map((_, index) => index + 1).slice(head, now.length - tail));
  return { before: before === undefined ? undefined : { path, text: before }, after: { path, text: after }, added };
}

export const mutated = (text: string, { start, end, replacement }: Mutant) =>
  text.slice(0, start) + replacement + text.slice(end);
