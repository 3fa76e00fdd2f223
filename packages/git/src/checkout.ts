import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Commit } from "./commits.ts";
import { writeGitFolder } from "./layout.ts";
import type { TreeEntry } from "./listing.ts";
import type { Mirror } from "./mirror.ts";

/**
 * Writes a .git for a sandbox: detached at `commit`, with no remote, and borrowing the objects at `objectsPath`.
 * Returns the path of its index.
 */
export async function writeSandboxGit(
  mirror: Mirror,
  commit: Commit,
  root: string,
  objectsPath: string,
): Promise<string> {
  const folder = join(root, ".git");
  writeGitFolder(folder, commit.hash, false, {
    "objects/info/alternates": `${objectsPath}\n`,
    ...(mirror.shallow && { shallow: readFileSync(join(mirror.folder, "shallow"), "utf8") }),
  });
  const index = join(folder, "index");
  await mirror.git(["read-tree", commit.tree], { variables: { GIT_INDEX_FILE: index } });
  return index;
}

/** Writes entries of the tree that `index` holds under `root`, byte for byte. A submodule becomes an empty folder. */
export async function writeEntries(
  mirror: Mirror,
  index: string,
  entries: readonly TreeEntry[],
  root: string,
): Promise<void> {
  mkdirSync(root, { recursive: true });
  if (entries.length === 0) return;
  await mirror.git([`--work-tree=${root}`, "checkout-index", "--force", "-z", "--stdin"], {
    cwd: root,
    variables: { GIT_INDEX_FILE: index },
    input: Buffer.from(entries.map(({ key }) => `${key}\0`).join(""), "latin1"),
  });
}
