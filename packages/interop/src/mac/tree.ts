import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  createMirror,
  EMPTY_TREE,
  entriesNotIn,
  entryAt,
  GitError,
  Mirror,
  Resolver,
  readTree,
  writeEntries,
  writeSandboxGit,
} from "@veto/git";
import type { Sandbox } from "@veto/sandbox";
import { borrowLayer, leaseFolder } from "@veto/sandbox";
import type { Checkout } from "./checkout.ts";
import type { Host } from "./host.ts";

const OBJECTS = "/veto/objects";

/**
 * Gives `work` the commit's own files, laid over the checkout so that untracked and ignored files show through.
 * The commit is fetched into a fresh mirror, where each object is hashed again and no filter of the checkout's applies.
 */
export async function withTree<Result>(
  checkout: Checkout,
  head: string,
  host: Host,
  work: (tree: Sandbox, mirror: Mirror) => Promise<Result>,
): Promise<Result> {
  const driver = await host.sandbox();
  const lease = leaseFolder(host.scratch);
  let sandbox: Sandbox | undefined;
  try {
    const mirror = new Mirror({
      folder: join(lease.folder, "mirror"),
      repo: checkout.folder,
      env: host.env,
      signal: host.signal,
    });
    const layer = join(lease.folder, "commit");
    const isCommitted = await writeCommit(mirror, head, layer);
    const untracked = await borrowLayer(checkout.folder, join(lease.folder, "checkout"));
    sandbox = await driver.open({
      layers: [untracked, await writeGitCover(join(lease.folder, "cover")), layer],
      mounts: [{ source: mirror.objectsFolder, target: OBJECTS }],
      // A virtualenv in the checkout names it by its path on the host.
      alias: checkout.folder,
    });
    for (const path of await checkout.trackedPaths()) if (!isCommitted(path)) await sandbox.remove(path);
    return await work(sandbox, mirror);
  } finally {
    await sandbox?.dispose();
    await lease.release();
  }
}

/** Returns a test for whether a path is the commit's. */
async function writeCommit(mirror: Mirror, head: string, layer: string): Promise<(path: string) => boolean> {
  createMirror(mirror.folder);
  const [commit] = await new Resolver(mirror).commits([head]);
  const tree = await readTree(mirror, commit.tree);
  const [unsafe] = tree.unsafePaths;
  if (unsafe !== undefined)
    throw new GitError(`a checkout cannot safely contain the commit's path ${JSON.stringify(unsafe)}`);
  const index = await writeSandboxGit(mirror, commit, layer, OBJECTS);
  await writeEntries(mirror, index, entriesNotIn(tree, EMPTY_TREE), layer);
  return (path) => entryAt(tree, path) !== undefined;
}

/** Folders of one name merge across layers, unless a file lies between. The checkout's .git may hold credentials. */
async function writeGitCover(layer: string): Promise<string> {
  await mkdir(layer);
  await writeFile(join(layer, ".git"), "");
  return layer;
}
