import { join } from "node:path";
import { readConfig } from "./blob-config.ts";
import { writeEntries, writeIndex } from "./checkout.ts";
import type { Commit } from "./commits.ts";
import { MODES, type TreeEntry } from "./folder.ts";
import { writeGitFolder } from "./layout.ts";
import type { Mirror } from "./mirror.ts";
import { leavesOf, type Tree } from "./tree.ts";

export interface Submodule extends TreeEntry {
  /** As .gitmodules states it. Undefined if that lists none or says `update = none`, so that git would not fetch it. */
  url: string | undefined;
}

/** Undefined if the tree has submodules, and its .gitmodules is malformed. */
export async function submodulesOf(mirror: Mirror, tree: Tree): Promise<Submodule[] | undefined> {
  const entries = leavesOf(tree).filter(({ mode }) => mode === MODES.submodule);
  if (entries.length === 0) return [];
  const config = await readConfig(mirror, tree, ".gitmodules");
  if (!config) return undefined;
  const urls = new Map<string, string | undefined>();
  for (const [setting, path] of config) {
    const section = /^(submodule\..*)\.path$/.exec(setting)?.[1];
    if (section && config.get(`${section}.update`) !== "none") urls.set(path, config.get(`${section}.url`));
  }
  return entries.map((entry) => ({ ...entry, url: urls.get(entry.path) }));
}

/** Resolves `./` and `../` against the parent's address, as git does. A login in a URL is dropped: it is its author's. */
export function resolveAddress(url: string, parent: string): string {
  if (!/^\.\.?\//.test(url)) return url.replace(/^(https?:\/\/)[^/]*@/i, "$1");
  const [, root = "", path = ""] = /^([a-z][\w+.-]*:\/\/[^/]*\/?|[^/:]+:\/?|\/)?(.*)$/is.exec(parent) ?? [];
  const segments = path.split("/").filter(Boolean);
  for (const segment of url.split("/")) {
    // Past the root it stays `..`, which no list of repositories allows.
    if (segment === ".." && segments.length > 0 && segments.at(-1) !== "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  return (root === "" || /[/:]$/.test(root) ? root : `${root}/`) + segments.join("/");
}

/**
 * Writes a submodule under `root` as a clone of depth 1, so that `git submodule update` finds nothing to do. It shows
 * nothing else of the mirror. Returns the path of its index.
 */
export async function writeSubmodule(mirror: Mirror, commit: Commit, tree: Tree, root: string): Promise<string> {
  const folder = join(root, ".git");
  writeGitFolder(folder, commit.hash, false, { shallow: `${commit.hash}\n`, "objects/pack/.keep": "" });
  const index = await writeIndex(mirror, folder, tree);
  await writeEntries(mirror, index, leavesOf(tree), root);
  const objects = await mirror.git(["rev-list", "--objects", "--no-walk", commit.hash]);
  await mirror.git(["pack-objects", "--quiet", join(folder, "objects/pack/pack")], { input: objects });
  return index;
}
