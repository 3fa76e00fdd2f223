import { attributeFilesIn, namesToInput, writeIndex } from "./checkout.ts";
import { MODES, type TreeEntry } from "./folder.ts";
import { writeSideGit } from "./layout.ts";
import type { Mirror } from "./mirror.ts";
import { describeObjects, readBlobs } from "./objects.ts";
import { leavesOf, type Tree } from "./tree.ts";

/** A file that stands for an object of Git LFS. */
export interface LfsPointer extends TreeEntry {
  /** The SHA-256 of the content. */
  oid: string;
  size: number;
}

const POINTER_BYTES = 1024;
const POINTER =
  /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\noid sha256:([\da-f]{64})\r?\nsize (\d{1,15})\s*$/;

const known = new WeakMap<Tree, LfsPointer[]>();

/** The pointers that `filter=lfs` applies to. `scratch` gives an empty folder. */
export async function lfsPointersOf(mirror: Mirror, tree: Tree, scratch: () => string): Promise<LfsPointer[]> {
  const pointers =
    known.get(tree) ?? ((await mentionsLfs(mirror, tree)) ? await findPointers(mirror, tree, scratch()) : []);
  known.set(tree, pointers);
  return pointers;
}

export async function mentionsLfs(mirror: Mirror, tree: Tree): Promise<boolean> {
  const hashes = new Set(attributeFilesIn(tree).map(({ hash }) => hash));
  return (await readBlobs(mirror, [...hashes])).some((text) => text.includes("filter=lfs"));
}

async function findPointers(mirror: Mirror, tree: Tree, folder: string): Promise<LfsPointer[]> {
  const files = leavesOf(tree).filter(({ mode }) => mode === MODES.file || mode === MODES.executable);
  const gitDir = writeSideGit(mirror, folder);
  await writeIndex(mirror, folder, tree);
  const answer = await mirror.git([gitDir, "check-attr", "--cached", "--stdin", "-z", "filter"], {
    input: namesToInput(files),
  });
  const fields = answer.toString("latin1").split("\0");
  const filtered = files.filter((_, at) => fields[3 * at + 2] === "lfs");
  const sizes = await describeObjects(mirror, [...new Set(filtered.map(({ hash }) => hash))]);
  const small = sizes.filter(({ size }) => size < POINTER_BYTES).map(({ hash }) => hash);
  const texts = new Map((await readBlobs(mirror, small)).map((bytes, at) => [small[at], bytes.toString("latin1")]));
  // A file that was committed whole, before the filter was set, stays as it is.
  return filtered.flatMap((entry) => {
    const [, oid, size] = POINTER.exec(texts.get(entry.hash) ?? "") ?? [];
    return oid ? { ...entry, oid, size: Number(size) } : [];
  });
}

/** Keeps `git status` from listing these files, whose content is not the pointer that the index holds. */
export async function assumeUnchanged(mirror: Mirror, index: string, entries: readonly TreeEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const args = ["--work-tree=/", "update-index", "--assume-unchanged", "-z", "--stdin"];
  await mirror.git(args, { variables: { GIT_INDEX_FILE: index }, input: namesToInput(entries) });
}
