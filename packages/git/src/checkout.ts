import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Commit } from "./commits.ts";
import { MODES, type TreeEntry } from "./folder.ts";
import { indexOf } from "./index-file.ts";
import { writeGitFolder } from "./layout.ts";
import type { Mirror } from "./mirror.ts";
import { readFewLoose } from "./objects.ts";
import { readTree } from "./read-tree.ts";
import { GitError } from "./run.ts";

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
  const tree = await readTree(mirror, commit.tree);
  if (tree.unsafePaths.length > 0)
    throw new GitError(`a checkout cannot safely contain ${JSON.stringify(tree.unsafePaths[0])}`);
  const folder = join(root, ".git");
  writeGitFolder(folder, commit.hash, false, {
    "objects/info/alternates": `${objectsPath}\n`,
    ...(mirror.shallow && { shallow: readFileSync(join(mirror.folder, "shallow"), "utf8") }),
  });
  const index = join(folder, "index");
  writeFileSync(index, indexOf(tree));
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
  if (writeLooseFiles(mirror, entries, root)) return;
  await mirror.git([`--work-tree=${root}`, "checkout-index", "--force", "-z", "--stdin"], {
    cwd: root,
    variables: { GIT_INDEX_FILE: index },
    input: Buffer.from(entries.map(({ key }) => `${key}\0`).join(""), "latin1"),
  });
}

/** Spares a small change the start of git. Only for plain files, so that no write can go through a link. */
function writeLooseFiles(mirror: Mirror, entries: readonly TreeEntry[], root: string): boolean {
  if (!entries.every(({ mode }) => mode === MODES.file || mode === MODES.executable)) return false;
  const blobs = readFewLoose(
    mirror,
    entries.map(({ hash }) => hash),
  );
  if (!blobs?.every(({ type }) => type === "blob")) return false;
  const inRoot = (key: string): Buffer => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(key, "latin1")]);
  for (const [at, { key, mode }] of entries.entries()) {
    mkdirSync(inRoot(posix.dirname(key)), { recursive: true });
    writeFileSync(inRoot(key), blobs[at]?.content ?? "", { flag: "wx", mode: mode === MODES.file ? 0o666 : 0o777 });
  }
  return true;
}
