import {
  type CommitTask,
  Fault,
  type FindingTask,
  type PatchTask,
  type Policy,
  repoOf,
  sha256,
  whyUnmet,
} from "@veto/core";
import { parseDiff } from "@veto/diff";
import {
  type BaseRuns,
  type Cache,
  type Environments,
  type Repository,
  type RepositoryRequest,
  readOverlay,
  Workspace,
  withRepository,
} from "@veto/workspace";
import { filesOfDiff, readDiff } from "./changed-files.ts";
import type { SandboxContext } from "./checks/check.ts";
import { asCallerError, type Progress } from "./progress.ts";
import { absentContentWarnings } from "./repository/absent-content.ts";
import { assertTestFilesExist, readPolicy } from "./repository/base-policy.ts";
import type { Change } from "./repository/change.ts";
import { resolveCommits } from "./repository/commits.ts";
import { compareCommits } from "./repository/compare-commits.ts";
import { keepingDiff } from "./repository/keep-diff.ts";
import { runChecks } from "./run-checks.ts";
import { TestSide } from "./test-side/test-side.ts";

/** What all reviews in one process share. */
export interface Caches {
  cache: Cache;
  baseRuns: BaseRuns;
  environments: Environments;
}

/** Gathers the evidence on one task. Throws a Fault where it cannot go on. */
export async function examine(review: Progress, caches: Caches): Promise<void> {
  const { task } = review.assignment;
  const repo = repoOf(task);
  if (task.kind === "bundle" || repo === undefined) return reviewDiff(review);
  const request = requestFor(review, repo);
  return withRepository(caches.cache, request, (repository) => reviewChange(review, task, repository, caches));
}

function requestFor({ assignment, options, caller }: Progress, repo: string): RepositoryRequest {
  return { tenant: assignment.tenant, repo, env: { ...options.env, ...caller.gitEnv }, signal: caller.signal };
}

/** A bundle, or a patch with no repository, is only read: no disk, no git and no sandbox. */
async function reviewDiff(review: Progress): Promise<void> {
  review.enter("inspect");
  await loadPatch(review);
  const policy = review.applyPolicy();
  await runChecks("task", { review, policy });
  // The bundle's own check has said already why there is no patch to read.
  const { patch = new Uint8Array(), evidence } = review;
  if (evidence.checks.some(({ objections }) => objections.length > 0) && "error" in parseDiff(patch)) return;
  await runChecks("diff", { review, policy, files: filesOfDiff(readDiff(patch)) });
}

async function reviewChange(
  review: Progress,
  task: CommitTask | PatchTask | FindingTask,
  repository: Repository,
  caches: Caches,
): Promise<void> {
  review.startOver();
  review.evidence.subject.repo = task.repo;
  review.enter("fetch");
  await loadPatch(review);
  const fetch = resolveCommits(review, repository, task);
  const commits = await (review.caller.whileFetching?.(repository.mirror.repo, fetch) ?? fetch);
  review.enter("inspect");
  const policy = await readPolicy(review, repository, commits);
  const change = await compareCommits(review, repository, commits, policy);
  await keepingDiff(review, change, () => checkChange(review, repository, policy, change, caches));
}

async function checkChange(
  review: Progress,
  repository: Repository,
  policy: Policy,
  change: Change,
  caches: Caches,
): Promise<void> {
  const { task } = review.assignment;
  assertTestFilesExist(policy, change);
  await runChecks("diff", { review, policy, files: change });
  const testSide = new TestSide(change, policy);
  await runChecks("repository", { review, policy, change, testSide });
  if (review.isOver || whyUnmet("sandbox", policy, task)) return;
  review.enter("checkout");
  review.evidence.warnings.push(...(await absentContentWarnings(repository.mirror, change.head.tree, policy)));
  const workspace = await prepareWorkspace(review, repository, policy, change, caches);
  const overlayFrom: SandboxContext["overlayFrom"] = (repo, ref, isWanted) =>
    readOverlay(caches.cache, requestFor(review, repo), ref, isWanted);
  await runChecks("sandbox", { review, policy, change, testSide, workspace, overlayFrom, judged: new Map() });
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

async function prepareWorkspace(
  review: Progress,
  repository: Repository,
  policy: Policy,
  { base, head }: Change,
  { cache, baseRuns, environments }: Caches,
): Promise<Workspace> {
  const { run, options, caller } = review;
  const shared = { repository, policy, base, head, baseRuns, signal: caller.signal, onCache: options.onCache };
  const { driver, services, record } = await environments.prepare({ ...shared, driver: await options.sandbox() });
  Object.assign(run, record);
  return Workspace.prepare({
    ...{ ...shared, driver, services },
    others: {
      open: (repo, work) => withRepository(cache, requestFor(review, repo), work),
      whyNotToFetch: async (repo) => caller.whyNotToFetch?.(repo).catch(asCallerError),
      env: options.env,
    },
    onServiceLog: (step, service, side, log) =>
      review.attach(`${side === "base" ? "base_" : ""}${step}_${service}_log`, log),
    onOutput: caller.onOutput,
    onCommand(step, side) {
      review.enter(side === "base" ? "control" : step === "bootstrap" ? "bootstrap" : "tests");
      caller.onCommand?.(step, side);
      return ({ exitCode, durationMs }) => {
        Object.assign(run, { sandbox: driver.kind, limits: driver.enforcement });
        run.commands = [
          ...(run.commands ?? []),
          { step, side, exit_code: exitCode, duration_ms: Math.round(durationMs) },
        ];
      };
    },
  });
}
