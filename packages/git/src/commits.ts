import type { Mirror } from "./mirror.ts";
import { type GitObject, readObjects } from "./objects.ts";
import { GitError, type GitResult, outputOf } from "./run.ts";

export interface Commit {
  hash: string;
  tree: string;
  /** As the commit itself states them, so that the edge of a shallow clone is not taken for a root. */
  parents: string[];
}

/** The commits that revisions such as HASH or HASH~2 mean in the mirror. A tag gives the commit that it points to. */
export async function readCommits(mirror: Mirror, revisions: readonly string[]): Promise<(Commit | undefined)[]> {
  const peeled = revisions.map((revision) => `${revision}^{commit}`);
  return (await readObjects(mirror, peeled)).map(toCommit);
}

function toCommit(object: GitObject | undefined): Commit | undefined {
  if (object?.type !== "commit") return undefined;
  // Without the message, which the slices below would keep in memory.
  const header = object.content.toString("latin1", 0, object.content.indexOf("\nauthor ") + 1);
  const [, tree, parents = ""] = /^tree (\w{40})\n((?:parent \w{40}\n)*)/.exec(header) ?? [];
  return tree === undefined ? undefined : { hash: object.hash, tree, parents: parents.match(/\w{40}/g) ?? [] };
}

/** A commit that the mirror has to hold, such as a merge base. */
export async function readCommit(mirror: Mirror, hash: string): Promise<Commit> {
  const [commit] = await readCommits(mirror, [hash]);
  if (!commit) throw new GitError(`the mirror has lost ${hash}`);
  return commit;
}

/** The best common ancestors, git's own choice first. There are several only after criss-cross merges. */
export async function mergeBases(mirror: Mirror, base: Commit, head: Commit): Promise<string[]> {
  if (isSelfOrParent(base, head)) return [base.hash];
  const result = await mirror.run(["merge-base", "--all", base.hash, head.hash]);
  return answersYes(result) ? result.stdout.toString().trim().split("\n") : [];
}

/** A commit counts as its own ancestor. */
export async function isAncestor(mirror: Mirror, older: Commit, newer: Commit): Promise<boolean> {
  if (isSelfOrParent(older, newer)) return true;
  if (older.parents.includes(newer.hash)) return false;
  return answersYes(await mirror.run(["merge-base", "--is-ancestor", older.hash, newer.hash]));
}

function isSelfOrParent({ hash }: Commit, of: Commit): boolean {
  return hash === of.hash || of.parents.includes(hash);
}

/** Exit 1 means no only if git has no complaint: it also exits so on history that it cannot read. */
function answersYes(result: GitResult): boolean {
  if (result.exitCode === 1 && result.complaint === "") return false;
  outputOf(result);
  return true;
}
