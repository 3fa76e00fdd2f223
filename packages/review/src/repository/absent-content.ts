import { named, type Warning } from "@veto/core";
import { isBlob, leavesOf, type Mirror, MODES, readBlob, type Tree, type TreeEntry } from "@veto/git";

const LFS_POINTER = "^version https://git-lfs\\.github\\.com/spec/v1$";

/** Names what a checkout leaves out, since tests that need it will fail on both sides. */
export async function absentContentWarnings(mirror: Mirror, tree: Tree): Promise<Warning[]> {
  const submodules: string[] = [];
  const attributes: TreeEntry[] = [];
  for (const entry of leavesOf(tree)) {
    if (entry.mode === MODES.submodule) submodules.push(entry.path);
    else if (entry.path.endsWith(".gitattributes") && isBlob(entry)) attributes.push(entry);
  }
  const pointers = (await mentionsLfs(mirror, attributes)) ? await lfsPointers(mirror, tree) : [];
  const warning = (code: string, what: string, paths: string[]): Warning[] =>
    paths.length === 0 ? [] : [{ code, message: `${what}: ${named(paths)}` }];
  return [
    ...warning("submodules_not_fetched", "submodules are left as empty folders", submodules),
    ...warning("lfs_not_fetched", "Git LFS files are left as pointers", pointers),
  ];
}

/** Past the first hundred files, searching for pointers is quicker than asking whether to. */
async function mentionsLfs(mirror: Mirror, attributes: TreeEntry[]): Promise<boolean> {
  if (attributes.length > 100) return true;
  for (const { hash } of attributes) {
    if ((await readBlob(mirror, hash)).includes("filter=lfs")) return true;
  }
  return false;
}

async function lfsPointers(mirror: Mirror, { hash }: Tree): Promise<string[]> {
  const { stdout } = await mirror.run(["grep", "-I", "-l", "-z", "-e", LFS_POINTER, hash]);
  return stdout
    .toString()
    .split("\0")
    .slice(0, -1)
    .map((hit) => hit.slice(hash.length + 1));
}
