import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Commit } from "./commits.ts";
import type { TreeEntry } from "./folder.ts";
import { writeGitFolder, writeSideGit } from "./layout.ts";
import type { Mirror } from "./mirror.ts";
import { readTree } from "./read-tree.ts";
import { GitError } from "./run.ts";
import { isBlob, leavesOf, type Tree } from "./tree.ts";

/**
 * Writes a .git for a sandbox: detached at `commit`, with no remote, and borrowing the objects at `objectsPath`.
 * `files` go into it too. Returns the path of its index.
 */
export async function writeSandboxGit(
  mirror: Mirror,
  commit: Commit,
  root: string,
  objectsPath: string,
  files: Record<string, string | Uint8Array> = {},
): Promise<string> {
  const tree = await readTree(mirror, commit.tree);
  if (tree.unsafePaths.length > 0)
    throw new GitError(`a checkout cannot safely contain ${JSON.stringify(tree.unsafePaths[0])}`);
  const folder = join(root, ".git");
  writeGitFolder(folder, commit.hash, false, {
    "objects/info/alternates": `${objectsPath}\n`,
    ...(mirror.shallow && { shallow: readFileSync(join(mirror.folder, "shallow"), "utf8") }),
    ...files,
  });
  return writeIndex(mirror, folder, tree);
}

/** Makes the index of a git folder list `tree`, and returns its path. Unchanged entries keep their times and sizes. */
export async function writeIndex(mirror: Mirror, gitFolder: string, tree: Tree): Promise<string> {
  await gitIn(mirror, gitFolder, ["read-tree", "--reset", "-i", tree.hash]);
  return join(gitFolder, "index");
}

/**
 * Writes entries of `index` under `root` as a clone would, with the line ends and encodings that .gitattributes asks
 * for. No filter is defined, so none runs. A submodule becomes an empty folder.
 */
export async function writeEntries(
  mirror: Mirror,
  index: string,
  entries: readonly TreeEntry[],
  root: string,
): Promise<void> {
  mkdirSync(root, { recursive: true });
  if (entries.length === 0) return;
  const args = [`--work-tree=${root}`, "checkout-index", "--force", "--index", "-z", "--stdin"];
  await gitIn(mirror, dirname(index), args, namesToInput(entries), root);
}

/** Writes files of any tree under `root`, as a checkout of `tree` would. `scratch` is an empty folder. */
export async function writeForeignEntries(
  mirror: Mirror,
  tree: Tree,
  entries: readonly TreeEntry[],
  { root, scratch }: { root: string; scratch: string },
): Promise<void> {
  writeSideGit(mirror, scratch);
  const lines = [...attributeFilesIn(tree), ...entries].map(({ mode, hash, key }) => `${mode} ${hash}\t${key}\0`);
  await gitIn(mirror, scratch, ["update-index", "-z", "--index-info"], Buffer.from(lines.join(""), "latin1"));
  await writeEntries(mirror, join(scratch, "index"), entries, root);
}

export function isAttributeFile(path: string): boolean {
  return path === ".gitattributes" || path.endsWith("/.gitattributes");
}

export function attributeFilesIn(tree: Tree): TreeEntry[] {
  return leavesOf(tree).filter((entry) => isAttributeFile(entry.path) && isBlob(entry));
}

export function namesToInput(entries: readonly TreeEntry[]): Buffer {
  return Buffer.from(entries.map(({ key }) => `${key}\0`).join(""), "latin1");
}

/** Only for a git folder that Veto has just written, and that no command has had a chance to edit. */
function gitIn(mirror: Mirror, gitFolder: string, args: string[], input?: Buffer, cwd = gitFolder): Promise<Buffer> {
  const variables = { GIT_OBJECT_DIRECTORY: mirror.objectsFolder };
  return mirror.git([`--git-dir=${gitFolder}`, ...args], { cwd, variables, input });
}
