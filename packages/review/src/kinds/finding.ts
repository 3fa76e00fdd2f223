import { Fault, type FindingTask, POLICY_FILE } from "@veto/core";
import { absentContentWarnings } from "../checks/absent-content.ts";
import { bootstrapped } from "../checks/bootstrap.ts";
import { objecting } from "../checks/check.ts";
import { checkReproduces } from "../checks/reproduce.ts";
import { adoptPolicy } from "../repository/base-policy.ts";
import { snapshotOf } from "../repository/comparison.ts";
import { pinCommits } from "../repository/pin.ts";
import type { Repository } from "../repository/repository.ts";
import type { Review } from "../review.ts";
import { howItEnded } from "../workbench/ending.ts";
import { Workbench } from "../workbench/workbench.ts";

/** As for tests, where the policy has none to take a time from. */
const DEFAULT_TIMEOUT_S = 1800;

/** Tries a scanner's claim on the exact commit. There is no change, so there is no control and nobody to blame. */
export async function reviewFinding(review: Review, repository: Repository, task: FindingTask): Promise<void> {
  const commits = await pinCommits(review, repository, task);
  review.enter("inspect");
  const policy = await adoptPolicy(review, repository, commits);
  const command = task.finding.reproduce ?? policy.test?.run;
  if (command === undefined) {
    throw new Fault("policy_invalid", `the finding has no reproduce command, and ${POLICY_FILE} has no test.run`);
  }
  const head = await snapshotOf(repository.mirror, commits.head);
  review.evidence.subject.tree = head.tree.hash;
  review.evidence.warnings.push(...(await absentContentWarnings(repository.mirror, head.tree)));
  const workbench = await Workbench.prepare(review, repository, policy, head);

  if (workbench.bootstrapper) {
    review.enter("bootstrap");
    const prepared = await workbench.bootstrapper.prepare(head, "head");
    if ("failure" in prepared) {
      return review.record(objecting("bootstrap", "reproducer_unusable", `bootstrap ${howItEnded(prepared.failure)}`));
    }
    review.record(bootstrapped(prepared.cached));
  }
  review.enter("tests");
  const seconds =
    policy.test?.timeout_s ?? Math.min(DEFAULT_TIMEOUT_S, review.worker.options.caps?.timeout_s ?? Infinity);
  const check = await checkReproduces(review, {
    command,
    symptom: task.finding.symptom,
    runs: 1 + (policy.test?.retries ?? 0),
    run: async (onOutput) => {
      const workspace = await workbench.open(head, "head");
      if ("bootstrapFailed" in workspace) throw new Fault("reproducer_unusable", workspace.bootstrapFailed);
      return workbench.runner
        .run(workspace, { step: "reproduce", side: "head" }, { run: command, timeoutMs: seconds * 1000, onOutput })
        .finally(() => workspace.dispose());
    },
  });
  review.record(check);
}
