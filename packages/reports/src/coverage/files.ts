import type { Coverage, Lines } from "./measures.ts";

/** The lines of a file of the tree, or undefined if the report does not name it. */
export function linesOfFile({ files }: Coverage, treePath: string): Lines | undefined {
  return files?.get(treePath);
}
