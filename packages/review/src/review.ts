import {
  type CommitTask,
  Fault,
  type FindingTask,
  type PatchTask,
  type Rules,
  repoOf,
  sha256,
  whyUnmet,
} from "@veto/core";
import { parseDiff } from "@veto/diff";
import { type Repository, withRepository } from "@veto/workspace";
import { filesOfDiff, readDiff } from "./changed-files.ts";
import type { SandboxContext } from "./checks/check.ts";
import { type Caches, requestFor, withSandbox } from "./prepare.ts";
import type { Progress } from "./progress.ts";
import { absentContentWarnings } from "./repository/absent-content.ts";
import { assertTestFilesExist, readPolicy } from "./repository/base-policy.ts";
import type { Change } from "./repository/change.ts";
import { resolveCommits } from "./repository/commits.ts";
import { compareCommits } from "./repository/compare-commits.ts";
import { keepingDiff } from "./repository/keep-diff.ts";
import { runChecks } from "./run-checks.ts";
import { TestSide } from "./test-side/test-side.ts";

/** Gathers the evidence on one task. Throws a Fault where it cannot go on. */
export async function examine(review: Progress, caches: Caches): Promise<void> {
  const { task } = review.assignment;
  const repo = repoOf(task);
  if (task.kind === "bundle" || repo === undefined) return reviewDiff(review);
  const request = requestFor(review, repo);
  return withRepository(caches.cache, request, async (repository) => {
    const { rules, change } = await readChange(review, task, repository);
    await keepingDiff(review, change, () => checkChange(review, repository, rules, change, caches));
  });
}

/** Prepares a review's trees with none of its checks, for one of its runs. */
export async function inWorkspace<Result>(
  review: Progress,
  caches: Caches,
  work: (context: SandboxContext) => Promise<Result>,
): Promise<Result | undefined> {
  const { task } = review.assignment;
  const repo = repoOf(task);
  if (task.kind === "bundle" || repo === undefined) return undefined;
  return withRepository(caches.cache, requestFor(review, repo), async (repository) => {
    const { rules, change } = await readChange(review, task, repository);
    const testSide = new TestSide(change, rules);
    return withSandbox({ review, rules, change, testSide }, repository, caches, work);
  });
}

/** A bundle, or a patch with no repository, is only read: no disk, no git and no sandbox. */
async function reviewDiff(review: Progress): Promise<void> {
  review.enter("inspect");
  await loadPatch(review);
  const rules = review.applyPolicy();
  await runChecks("task", { review, rules });
  // The bundle's own check has said already why there is no patch to read.
  const { patch = new Uint8Array(), evidence } = review;
  if (evidence.checks.some(({ objections }) => objections.length > 0) && "error" in parseDiff(patch)) return;
  await runChecks("diff", { review, rules, files: filesOfDiff(readDiff(patch)) });
}

async function readChange(
  review: Progress,
  task: CommitTask | PatchTask | FindingTask,
  repository: Repository,
): Promise<{ rules: Rules; change: Change }> {
  review.startOver();
  review.evidence.subject.repo = task.repo;
  review.enter("fetch");
  await loadPatch(review);
  const fetch = resolveCommits(review, repository, task);
  const commits = await (review.caller.whileFetching?.(repository.mirror.repo, fetch) ?? fetch);
  review.enter("inspect");
  const rules = await readPolicy(review, repository, commits);
  return { rules, change: await compareCommits(review, repository, commits, rules) };
}

async function checkChange(
  review: Progress,
  repository: Repository,
  rules: Rules,
  change: Change,
  caches: Caches,
): Promise<void> {
  const { task } = review.assignment;
  assertTestFilesExist(rules, change);
  await runChecks("diff", { review, rules, files: change });
  const testSide = new TestSide(change, rules);
  await runChecks("repository", { review, rules, change, testSide });
  if (review.isOver || whyUnmet("sandbox", rules, task)) return;
  review.enter("checkout");
  review.evidence.warnings.push(...(await absentContentWarnings(repository.mirror, change.head.tree, rules)));
  await withSandbox({ review, rules, change, testSide }, repository, caches, (context) =>
    runChecks("sandbox", context),
  );
}

async function loadPatch(review: Progress): Promise<void> {
  const { task } = review.assignment;
  if (task.kind !== "patch") return;
  const { patch } = task;
  review.evidence.subject.patch_digest = typeof patch === "string" ? sha256(patch) : patch.blob;
  review.patch = typeof patch === "string" ? Buffer.from(patch) : await review.blobs.get(patch.blob);
  if (!review.patch)
    throw new Fault("internal_error", `the store does not hold the patch ${review.evidence.subject.patch_digest}`);
}
