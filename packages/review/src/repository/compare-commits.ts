import { join } from "node:path";
import { Fault, LIMITS, mergesFirst, named, type Rules } from "@veto/core";
import {
  applyPatch,
  type Commit,
  changesBetween,
  describeObjects,
  diffBetween,
  EMPTY_TREE,
  entriesNotIn,
  isBlob,
  type Mirror,
  mergeBases,
  mergeCommits,
  OutputTooLarge,
  readCommit,
  readTree,
} from "@veto/git";
import type { Repository } from "@veto/workspace";
import { readDiff } from "../changed-files.ts";
import type { Progress } from "../progress.ts";
import { Change } from "./change.ts";
import type { Commits } from "./commits.ts";
import { speculate } from "./speculate.ts";

const CONTEXT_LINES = 3;

/** Finds the two trees to compare, and makes them the subject. Throws a Fault if there are none that can be checked out. */
export async function compareCommits(
  review: Progress,
  repository: Repository,
  resolved: Commits,
  rules: Rules,
): Promise<Change> {
  const { mirror } = repository;
  const commits = await speculate(review, mirror, resolved);
  const { task } = review.assignment;
  const isFinding = task.kind === "finding";
  const { subject } = review.evidence;
  const mergeBase = isFinding ? undefined : await mergeBaseOf(review, mirror, commits);
  if (mergeBase) subject.merge_base = mergeBase.hash;
  const tip = mergesFirst(rules, review.assignment) ? commits.base : undefined;
  const own = review.patch ? await applied(repository, commits.head, review.patch) : commits.head;
  const [before, after] = tip ? [tip, await merged(mirror, tip, own)] : [mergeBase, own];
  Object.assign(subject, { tree: after.tree }, tip && { merged: true });
  const base = before && { commit: before, tree: await readTree(mirror, before.tree) };
  const tooLarge = (error: unknown): never => {
    throw error instanceof OutputTooLarge
      ? new Fault("patch_too_large", "the change's tree names more files than can be listed")
      : error;
  };
  const head = { commit: after, tree: await readTree(mirror, after.tree, base?.tree).catch(tooLarge) };
  if (isFinding) return new Change(mirror, commits, undefined, head, []);
  const changes = await changesBetween(mirror, base?.tree ?? EMPTY_TREE, head.tree).catch(tooLarge);
  const change = new Change(mirror, commits, base, head, changes);
  await assertUsable(change, rules);
  return change;
}

/** Stores the change's diff for people to read. No check reads this copy, so one that is too large is left out. */
export async function attachDiff(review: Progress, change: Change): Promise<void> {
  if (change.count === 0) return;
  const [before, after] = [change.tree("base"), change.tree("head")];
  try {
    await review.attach("diff", await diffBetween(change.mirror, before, after, LIMITS.shownDiffBytes, CONTEXT_LINES));
  } catch (error) {
    if (!(error instanceof OutputTooLarge)) throw error;
  }
}

async function mergeBaseOf(review: Progress, mirror: Mirror, { base, head }: Commits): Promise<Commit | undefined> {
  if (!base) return undefined;
  const [hash, ...others] = await mergeBases(mirror, base, head);
  if (hash === undefined) {
    const hint = mirror.shallow ? " in this shallow clone: run `git fetch --unshallow` there" : "";
    throw new Fault("no_merge_base", `${head.hash} and the base ${base.hash} share no history${hint}`);
  }
  if (others.length > 0) {
    review.warn(
      "several_merge_bases",
      `the change is compared with ${hash}; merging the base into it would leave only one merge base`,
    );
  }
  return hash === base.hash ? base : readCommit(mirror, hash);
}

async function merged(mirror: Mirror, base: Commit, head: Commit): Promise<Commit> {
  const merge = await mergeCommits(mirror, base, head);
  if (!("conflicts" in merge)) return merge;
  const files = merge.conflicts.length > 0 ? named(merge.conflicts) : "a folder that both sides moved";
  throw new Fault("merge_conflict", `the change conflicts with its base in ${files}`);
}

async function applied({ mirror, leases }: Repository, base: Commit, patch: Uint8Array): Promise<Commit> {
  const parts = readDiff(patch).cleanPatches();
  const index = join(leases.draft().content, "index");
  let head = base;
  for (const part of parts) {
    const next = await applyPatch(mirror, head, part, index);
    if ("refused" in next)
      throw new Fault("patch_does_not_apply", `the patch does not apply to ${base.hash}: ${next.refused}`);
    head = next;
  }
  return head;
}

async function assertUsable(change: Change, { limits }: Rules): Promise<void> {
  const [before, after] = [change.tree("base"), change.tree("head")];
  if (change.count === 0) throw new Fault("patch_empty", "the change does not differ from its base");
  const inherited = new Set(before.unsafePaths);
  const unsafe = after.unsafePaths.filter((path) => !inherited.has(path));
  if (unsafe.length > 0) throw new Fault("patch_unsupported", `a checkout cannot safely contain ${named(unsafe)}`);
  // A few bytes in a pack can unpack to more than the worker's disk, and a checkout is made outside the sandbox.
  const added = await describeObjects(
    change.mirror,
    entriesNotIn(after, before)
      .filter(isBlob)
      .map(({ hash }) => hash),
  );
  const megabytes = Math.ceil(added.reduce((sum, { size }) => sum + size, 0) / 2 ** 20);
  if (megabytes > limits.disk_mb) {
    throw new Fault(
      "limit_exceeded",
      `the change's files take ${megabytes} MB, and limits.disk_mb is ${limits.disk_mb}`,
    );
  }
}
