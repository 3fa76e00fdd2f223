import { posix } from "node:path";

const MAX_LABEL = 14;

/** A short, distinct word for each folder, to name its steps by. */
export function labelsFor(folders: string[]): string[] {
  const taken = new Set<string>();
  return folders.map((folder) => {
    const letters = posix
      .basename(folder)
      .replace(/\W+/g, "-")
      .replace(/^[^a-z]+/i, "");
    const word = letters.slice(0, MAX_LABEL).replace(/-$/, "") || "project";
    let label = word;
    for (let count = 2; taken.has(label); count++) label = `${word}-${count}`;
    taken.add(label);
    return label;
  });
}
