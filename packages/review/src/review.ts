import {
  baseFlakesOf,
  type CommitTask,
  Fault,
  type FindingTask,
  listFiles,
  type PatchTask,
  repoOf,
  sha256,
  whyUnmet,
} from "@veto/core";
import { parseDiff } from "@veto/diff";
import { type Repository, withRepository } from "@veto/workspace";
import { masksFor } from "./account/credentials.ts";
import { pathOf } from "./account/findings.ts";
import { filesOfDiff, readDiff } from "./changed-files.ts";
import type { RepositoryContext, SandboxContext } from "./checks/check.ts";
import { findHandover } from "./handover.ts";
import { type Caches, requestFor, withSandbox } from "./prepare.ts";
import type { Progress } from "./progress.ts";
import { absentContentWarnings } from "./repository/absent-content.ts";
import { assertTestFilesExist, readPolicy } from "./repository/base-policy.ts";
import { attachDiff, compareCommits } from "./repository/compare-commits.ts";
import { resolveCommits } from "./repository/resolve-commits.ts";
import { checkUnlessSignedOff } from "./reuse/after-signoff.ts";
import { runChecks } from "./run-checks.ts";
import { TestSide } from "./test-side/test-side.ts";
import { findTrustedCommit, isAcceptedCode } from "./trust.ts";

/** Gathers the evidence on one task. Throws a Fault where it cannot go on. */
export async function examine(review: Progress, caches: Caches): Promise<void> {
  const { task } = review.assignment;
  const repo = repoOf(task);
  if (task.kind === "bundle" || repo === undefined) return reviewDiff(review);
  return withRepository(caches.cache, requestFor(review, repo), async (repository) => {
    const context = await readChange(review, task, repository);
    const { rules, change } = context;
    review.evidence.changed = listFiles(change.changes.map(pathOf));
    review.hide(await masksFor(context));
    await attachDiff(review, change);
    assertTestFilesExist(rules, change);
    await runChecks(review, "diff", { ...context, files: change });
    await runChecks(review, "repository", context);
    if (review.isOver || whyUnmet("sandbox", rules, task)) return;

    review.enter("checkout");
    review.evidence.warnings.push(...(await absentContentWarnings(repository.mirror, change.head.tree, rules)));
    const handover = await findHandover(context, review.policies);
    await withSandbox(review, { ...context, handover }, repository, caches, (sandbox) =>
      checkUnlessSignedOff(review, sandbox, () => runChecks(review, "sandbox", sandbox)),
    );
    if (baseFlakesOf(review.evidence).length === 0) return;
    review.evidence.base_trusted = await isAcceptedCode(repository, review.assignment, change.base?.commit);
  });
}

/** Prepares a review's trees with none of its checks, for some of its runs. */
export async function inWorkspace<Result>(
  review: Progress,
  caches: Caches,
  work: (context: SandboxContext) => Promise<Result>,
): Promise<Result | undefined> {
  const { task } = review.assignment;
  const repo = repoOf(task);
  if (task.kind === "bundle" || repo === undefined) return undefined;
  return withRepository(caches.cache, requestFor(review, repo), async (repository) => {
    const context = await readChange(review, task, repository);
    return withSandbox(review, { ...context, handover: undefined }, repository, caches, work);
  });
}

/** A bundle, or a patch with no repository, is only read: no disk, no git and no sandbox. */
async function reviewDiff(review: Progress): Promise<void> {
  review.enter("inspect");
  await loadPatch(review);
  const context = { review, rules: review.applyPolicy(), earlier: review.seen };
  await runChecks(review, "task", context);
  // The bundle's own check has said already why there is no patch to read.
  const { patch = new Uint8Array(), seen } = review;
  if (seen.some(({ objections }) => objections.length > 0) && "error" in parseDiff(patch)) return;
  await runChecks(review, "diff", { ...context, files: filesOfDiff(readDiff(patch)) });
}

async function readChange(
  review: Progress,
  task: CommitTask | PatchTask | FindingTask,
  repository: Repository,
): Promise<RepositoryContext> {
  review.startOver();
  review.subject.repo = task.repo;
  review.enter("fetch");
  await loadPatch(review);
  const fetch = resolveCommits(review, repository, task);
  const commits = await (review.caller.whileFetching?.(repository.mirror.repo, fetch) ?? fetch);
  review.enter("inspect");
  const trusted = await findTrustedCommit(repository, review.assignment, commits);
  const rules = await readPolicy(review, repository.mirror, trusted);
  const change = await compareCommits(review, repository, commits, rules);
  return { review, rules, earlier: review.seen, trusted, change, testSide: new TestSide(change, rules) };
}

async function loadPatch(review: Progress): Promise<void> {
  const { task } = review.assignment;
  if (task.kind !== "patch") return;
  const { patch } = task;
  review.subject.patch_digest = typeof patch === "string" ? sha256(patch) : patch.blob;
  review.patch = typeof patch === "string" ? Buffer.from(patch) : await review.blobs.get(patch.blob);
  if (!review.patch)
    throw new Fault("internal_error", `the store does not hold the patch ${review.subject.patch_digest}`);
}
