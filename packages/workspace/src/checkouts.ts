import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Fault, named } from "@veto/core";
import {
  assumeUnchanged,
  isAttributeFile,
  isBlob,
  leavesOf,
  readTree,
  type Tree,
  writeEntries,
  writeSandboxGit,
} from "@veto/git";
import type { SandboxDriver, TreeSpec } from "@veto/sandbox";
import { CacheLost, type Entry } from "./cache/entry.ts";
import type { Content } from "./content/contents.ts";
import { canBeCopied, type Delta, deltaBetween, writeWhiteouts } from "./delta.ts";
import type { Repository, Snapshot } from "./repository.ts";

export interface Checkout extends TreeSpec {
  /** Whether all but a few files came from the cache. */
  cached: boolean;
}

const OBJECTS_IN_SANDBOX = "/veto/objects";
const NEIGHBOURS_TRIED = 4;
const GIT_FOLDER = ".git";
const KIND = "full-checkouts";

/**
 * Checks a commit out as two layers: a whole tree from the cache, its own or a near neighbour's, and over that a
 * throwaway one with .git and the files that differ. Both are confirmed against the commit's tree. Submodules and LFS
 * files, if there are any, are a third. `refs` are files for .git.
 */
export async function checkOut(
  repository: Repository,
  driver: SandboxDriver,
  snapshot: Snapshot,
  { content, refs }: { content: Content | undefined; refs: Record<string, string> },
): Promise<Checkout> {
  const { mirror, leases } = repository;
  const { commit, tree } = snapshot;
  if (tree.unsafePaths.length > 0)
    throw new Fault("base_broken", `a checkout cannot safely contain ${named(tree.unsafePaths)}`);
  const find = (): Promise<Neighbour | undefined> => nearestNeighbour(repository, tree, driver.overlays);
  // A review that waits for the lock may find that the one before it has just made a neighbour.
  const findOrMake = async (): Promise<Neighbour> => (await find()) ?? checkOutWhole(repository, snapshot);
  const near = (await find()) ?? (await leases.exclusively("checkouts", findOrMake));

  const top = leases.draft();
  const objects = driver.kind === "none" ? mirror.objectsFolder : OBJECTS_IN_SANDBOX;
  // The neighbour's index has the times of its files. Without them `git diff-index` would call every file edited.
  const nearIndex = await readFile(join(near.entry.path, GIT_FOLDER, "index")).catch(() => undefined);
  const files = { ...refs, ...(nearIndex && { index: nearIndex }) };
  const index = await writeSandboxGit(mirror, commit, top.content, objects, files);
  const { written, removed } = near.delta;
  await writeEntries(mirror, index, written, top.content);
  await writeWhiteouts(top, removed);
  await assumeUnchanged(mirror, index, content?.pointers ?? []);
  await stamp(top, written.filter(isBlob).length + removed.length, tree);
  return {
    layers: [near.entry.content, top.content, ...(content ? [content.layer.content] : [])],
    mounts: [{ source: mirror.objectsFolder, target: OBJECTS_IN_SANDBOX }],
    cached: near.cached,
  };
}

interface Neighbour {
  entry: Entry;
  delta: Delta;
  cached: boolean;
}

async function nearestNeighbour(
  { mirror, leases }: Repository,
  tree: Tree,
  overlays: boolean,
): Promise<Neighbour | undefined> {
  const cached = leases.recentlyUsed(KIND);
  const sizeOf = ({ written, removed }: Delta): number => written.length + removed.length;
  const isNear = (delta: Delta): boolean =>
    sizeOf(delta) <= Math.max(64, tree.size / 10) &&
    (overlays || canBeCopied(delta)) &&
    // Other attributes give an unchanged file other bytes.
    ![...delta.written, ...delta.removed].some(({ path }) => isAttributeFile(path));
  const candidates: { hash: string; delta: Delta }[] = [];
  for (const hash of cached.includes(tree.hash) ? [tree.hash] : cached.slice(0, NEIGHBOURS_TRIED)) {
    // A checkout can outlive the mirror that it came from, and a new mirror need not hold its tree.
    const other = await readTree(mirror, hash, tree).catch(() => undefined);
    const delta = other && deltaBetween(other, tree);
    if (delta && isNear(delta)) candidates.push({ hash, delta });
  }
  for (const { hash, delta } of candidates.sort((a, b) => sizeOf(a.delta) - sizeOf(b.delta))) {
    const entry = leases.find(`${KIND}/${hash}`);
    if (entry) return { entry, delta, cached: true };
  }
  return undefined;
}

async function checkOutWhole({ mirror, leases }: Repository, { commit, tree }: Snapshot): Promise<Neighbour> {
  const entry = leases.draft();
  const entries = leavesOf(tree);
  const index = await writeSandboxGit(mirror, commit, entry.path, mirror.objectsFolder);
  await writeEntries(mirror, index, entries, entry.content);
  await stamp(entry, entries.filter(isBlob).length, tree);
  leases.publish(entry, `${KIND}/${tree.hash}`);
  return { entry, delta: { written: [], removed: [] }, cached: false };
}

async function stamp(entry: Entry, expected: number, tree: Tree): Promise<void> {
  const files = await entry.stamp(GIT_FOLDER);
  if (files !== expected) throw new CacheLost(`${files} files of the tree ${tree.hash} were written, not ${expected}`);
}
