// A fetch starts five processes. A small commit that was just made on this machine is quicker to copy.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { localPathOf } from "@veto/core";
import { readCommit, toCommit } from "./commits.ts";
import { childrenIn, type Folder, MODES } from "./folder.ts";
import type { Mirror } from "./mirror.ts";
import { type LooseObject, readLoose } from "./objects.ts";
import { readTree } from "./read-tree.ts";
import { GitError, OutputTooLarge } from "./run.ts";

const MOST_OBJECTS = 32;

/** Copies a commit whose parents the mirror has whole, and whose other objects are few and unpacked. Otherwise it does nothing. */
export async function copyCommit(mirror: Mirror, hash: string): Promise<void> {
  const source = ownObjectsOf(mirror.repo);
  const object = source && readLoose(source, hash);
  const commit = toCommit(object);
  const [parent] = commit?.parents ?? [];
  if (!source || !object || !commit || !parent || mirror.lacking(commit.parents).length > 0) return;

  const objects = [object];
  const gather = (name: string, type: string, prefix: string, twin: Folder | undefined): boolean => {
    const found = objects.length < MOST_OBJECTS ? readLoose(source, name) : undefined;
    if (found?.type !== type) return false;
    objects.unshift(found);
    return (type === "tree" ? childrenIn(found.content) : []).every(({ name, mode, hash }) => {
      const old = twin?.entries.get(prefix + name);
      if (mode === MODES.submodule || (old?.hash === hash && old.mode === mode)) return true;
      return gather(hash, mode === MODES.folder ? "tree" : "blob", `${prefix}${name}/`, old?.folder);
    });
  };
  try {
    if (!gather(commit.tree, "tree", "", await readTree(mirror, (await readCommit(mirror, parent)).tree))) return;
  } catch (error) {
    // The fetch gives these their proper reasons.
    if (error instanceof GitError || error instanceof OutputTooLarge) return;
    throw error;
  }
  for (const each of objects) write(mirror, each);
  mirror.mark(hash);
}

/** Whether another user's repository may be read is for git's `safe.directory` to say. */
function ownObjectsOf(repo: string): { objectsFolder: string } | undefined {
  const path = localPathOf(repo);
  if (path === undefined) return undefined;
  const gitFolder = existsSync(join(path, ".git")) ? join(path, ".git") : path;
  const isOwn = (folder: string): boolean => statSync(folder).uid === process.geteuid?.();
  const isUsable = existsSync(join(gitFolder, "HEAD")) && isOwn(path) && isOwn(gitFolder);
  return isUsable ? { objectsFolder: join(gitFolder, "objects") } : undefined;
}

/** As git does it: `git prune` removes a temporary file of this name that a killed worker has left. */
function write(mirror: Mirror, { hash, deflated }: LooseObject): void {
  const folder = join(mirror.objectsFolder, hash.slice(0, 2));
  const draft = join(folder, `tmp_obj_${randomUUID()}`);
  if (!existsSync(folder)) mkdirSync(folder);
  writeFileSync(draft, deflated, { mode: 0o444 });
  renameSync(draft, join(folder, hash.slice(2)));
  mirror.addedBytes += deflated.length;
}
