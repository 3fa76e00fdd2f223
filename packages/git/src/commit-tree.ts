import type { Commit } from "./commits.ts";
import type { Mirror } from "./mirror.ts";

/** Fixed, so that the same tree on the same parents is the same commit on every worker. */
export const AUTHORSHIP = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Veto"],
    [`GIT_${role}_EMAIL`, "veto@veto.invalid"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

export async function commitTree(mirror: Mirror, tree: string, parents: string[], message: string): Promise<Commit> {
  const args = ["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree];
  mirror.wasWritten = true;
  return { hash: (await mirror.git(args, { variables: AUTHORSHIP })).toString().trim(), tree, parents };
}
