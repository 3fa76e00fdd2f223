import { join } from "node:path";
import { type Check, Fault } from "@veto/core";
import { parseDiff } from "@veto/diff";
import {
  applyPatch,
  type Change,
  type Commit,
  changesBetween,
  EMPTY_TREE,
  entryAt,
  isBlob,
  type Mirror,
  mergeBases,
  OutputTooLarge,
  readBlob,
  readCommit,
  readTree,
  type Tree,
} from "@veto/git";
import type { Trees } from "@veto/suite";
import { objecting } from "../checks/check.ts";
import { unreadablePatch } from "../checks/patch.ts";
import type { Review } from "../review.ts";
import type { Commits } from "./pin.ts";
import type { Repository } from "./repository.ts";

export interface Snapshot {
  commit: Commit;
  tree: Tree;
}

/** A change, as the difference between two trees. */
export interface Comparison {
  mirror: Mirror;
  /** The merge base. A root commit has none. */
  base: Snapshot | undefined;
  /** The merge base's tree, or else the empty one. */
  before: Tree;
  head: Snapshot;
  changes: Change[];
}

export async function snapshotOf(mirror: Mirror, commit: Commit, similar?: Tree): Promise<Snapshot> {
  return { commit, tree: await readTree(mirror, commit.tree, similar) };
}

/** Gives the `patch` check instead, if there is no tree to compare. */
export async function compareCommit(
  review: Review,
  { mirror }: Repository,
  { base, head }: Commits,
): Promise<Comparison | Check> {
  if (!base) return compare(review, mirror, undefined, head);
  const [hash, ...others] = await mergeBases(mirror, base, head);
  if (hash === undefined) {
    const hint = mirror.shallow ? " in this shallow clone: run `git fetch --unshallow` there" : "";
    throw new Fault("no_merge_base", `${head.hash} and the base ${base.hash} share no history${hint}`);
  }
  if (others.length > 0) {
    review.warn("several_merge_bases", `the change is compared with ${hash}; merging the base into it would leave one`);
  }
  return compare(review, mirror, hash === base.hash ? base : await readCommit(mirror, hash), head);
}

/** Gives the `patch` check instead, if the patch cannot be read or applied. */
export async function comparePatch(
  review: Review,
  { mirror, holdings }: Repository,
  base: Commit,
  patch: Buffer,
): Promise<Comparison | Check> {
  const diff = parseDiff(patch);
  if ("error" in diff) return unreadablePatch(diff.error);
  const index = join(holdings.draft().content, "index");
  let head = base;
  for (const part of diff.cleanPatches()) {
    const applied = await applyPatch(mirror, head, part, index);
    if ("refused" in applied) {
      return objecting("patch", "patch_does_not_apply", `the patch does not apply to ${base.hash}: ${applied.refused}`);
    }
    head = applied;
  }
  return compare(review, mirror, base, head);
}

async function compare(
  review: Review,
  mirror: Mirror,
  mergeBase: Commit | undefined,
  commit: Commit,
): Promise<Comparison | Check> {
  Object.assign(review.evidence.subject, mergeBase && { merge_base: mergeBase.hash }, { tree: commit.tree });
  const base = mergeBase && (await snapshotOf(mirror, mergeBase));
  const before = base?.tree ?? EMPTY_TREE;
  try {
    const head = await snapshotOf(mirror, commit, before);
    return { mirror, base, before, head, changes: await changesBetween(mirror, before, head.tree) };
  } catch (error) {
    if (!(error instanceof OutputTooLarge)) throw error;
    return objecting("patch", "patch_too_large", "the change's tree names more files than can be listed");
  }
}

export function treesOf({ mirror, base, before, head, changes }: Comparison): Trees {
  return {
    hasBase: base !== undefined,
    changes,
    read: async (side, path) => {
      const entry = entryAt(side === "head" ? head.tree : before, path);
      return entry && isBlob(entry) ? readBlob(mirror, entry.hash) : undefined;
    },
  };
}
