import { type CommitTask, Fault, type FindingTask, type PatchTask, POLICY_FILE } from "@veto/core";
import { type Commit, defaultBranchOf, entryAt, isAncestor, readTree } from "@veto/git";
import type { Repository } from "@veto/workspace";
import type { Progress } from "../progress.ts";
import type { Commits } from "./commits.ts";

/** Fetches the commits that the task names, or that an earlier attempt took it to name, and makes them the subject. */
export async function resolveCommits(
  review: Progress,
  repository: Repository,
  task: CommitTask | PatchTask | FindingTask,
): Promise<Commits> {
  const { resolved } = review;
  const { resolver } = repository;
  const givenBase = resolved?.base ?? task.base;
  const baseName = givenBase ?? (await defaultBranch(repository));
  const { after: ahead = [], policy_from } = task.kind === "commit" ? task : {};
  const [tip, head, ...others] = await resolver.commits([
    baseName,
    task.kind === "patch" ? baseName : (resolved?.head ?? task.head),
    ...ahead,
    ...(policy_from ? [policy_from] : []),
    ...(task.kind === "finding" ? [] : (resolved?.integrates ?? task.integrates ?? [])),
  ]);
  const [after, policyFrom, integrates] = [
    others.splice(0, ahead.length),
    policy_from ? others.shift() : undefined,
    others,
  ];
  const base = givenBase === undefined ? await defaultBase(repository, task.kind, tip, head) : tip;
  review.options.onCache?.("mirror", !resolver.fetched);
  const hashes = {
    ...(base && { base: base.hash }),
    ...(task.kind !== "patch" && { head: head.hash }),
    ...(integrates.length > 0 && { integrates: integrates.map(({ hash }) => hash) }),
  };
  Object.assign(review.evidence.subject, hashes, ahead.length > 0 && { after: ahead }, policy_from && { policy_from });
  await review.resolve(hashes);
  return { base, head, integrates, after, policyFrom };
}

async function defaultBranch({ mirror, resolver }: Repository): Promise<string> {
  const ref = defaultBranchOf(mirror.repo, await resolver.refs());
  if (ref !== undefined) return ref;
  throw new Fault("no_merge_base", "the repository has no default branch (origin/HEAD, main or master): name a base");
}

/**
 * A commit that is on the default branch already has its first parent for a base. A finding compares nothing, so
 * where no parent gives a policy it can take its commit's own.
 */
async function defaultBase(
  { mirror, resolver }: Repository,
  kind: string,
  tip: Commit,
  head: Commit,
): Promise<Commit | undefined> {
  if (kind === "patch" || !(await isAncestor(mirror, head, tip))) return tip;
  const [parent] = await resolver.commits(head.parents.slice(0, 1));
  if (kind === "commit") return parent;
  return parent && entryAt(await readTree(mirror, parent.tree), POLICY_FILE) ? parent : head;
}
