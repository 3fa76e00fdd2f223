import { type CommitTask, Fault, type PatchTask, POLICY_FILE, type Policy, type StepPolicy } from "@veto/core";
import { checkHarness } from "@veto/suite";
import { absentContentWarnings } from "../checks/absent-content.ts";
import { checkBootstrap } from "../checks/bootstrap.ts";
import { checkIntegrates } from "../checks/integrates.ts";
import { checkPaths } from "../checks/paths.ts";
import { checkTree } from "../checks/tree.ts";
import { adoptPolicy } from "../repository/base-policy.ts";
import { type Comparison, compareCommit, comparePatch, treesOf } from "../repository/comparison.ts";
import { pinCommits } from "../repository/pin.ts";
import type { Repository } from "../repository/repository.ts";
import type { Review } from "../review.ts";
import { trialOf } from "../workbench/trial.ts";
import { Workbench } from "../workbench/workbench.ts";
import { loadPatch } from "./diff.ts";

/** A commit, or a patch on its base. The cheap checks all run; if one of them or the reviewer objects, no command does. */
export async function reviewChange(
  review: Review,
  repository: Repository,
  task: CommitTask | PatchTask,
): Promise<void> {
  const patch = task.kind === "patch" ? await loadPatch(review, task) : undefined;
  const commits = await pinCommits(review, repository, task);
  review.enter("inspect");
  const policy = await adoptPolicy(review, repository, commits);
  const { test } = policy;
  if (!test && task.kind === "commit") {
    const lack = commits.base ? `the base's ${POLICY_FILE} has none` : "a root commit has no base to give one";
    throw new Fault("policy_invalid", `a commit needs test.run: the task names none, and ${lack}`);
  }
  const comparison = patch
    ? await comparePatch(review, repository, commits.head, patch)
    : await compareCommit(review, repository, commits);
  if ("objections" in comparison) return review.record(comparison);

  const { mirror, head, changes } = comparison;
  const paths = changes
    .flatMap(({ from, to }) => (from === to ? [to] : [from, to]))
    .filter((path) => path !== undefined);
  review.record(await checkTree(comparison, policy), checkPaths(policy.paths, paths));
  if (commits.integrates.length > 0) review.record(await checkIntegrates(mirror, head.commit, commits.integrates));
  if (!test) return;
  review.record(await checkHarness(treesOf(comparison), test));
  if (!review.vetoed) await runTests(review, repository, comparison, { ...policy, test });
}

async function runTests(
  review: Review,
  repository: Repository,
  comparison: Comparison,
  policy: Policy & { test: StepPolicy },
): Promise<void> {
  review.evidence.warnings.push(...(await absentContentWarnings(comparison.mirror, comparison.head.tree)));
  const workbench = await Workbench.prepare(review, repository, policy, comparison.head);
  if (workbench.bootstrapper) {
    review.enter("bootstrap");
    const check = await checkBootstrap(review, workbench.bootstrapper, comparison);
    review.record(check);
    if (check.objections.length > 0) return;
  }
  review.enter("tests");
  const { checks, warnings, ...summaries } = await review.worker.judge.judge(
    trialOf(review, workbench, comparison, policy),
  );
  review.record(...checks);
  review.evidence.warnings.push(...warnings);
  Object.assign(review.evidence, summaries);
}
