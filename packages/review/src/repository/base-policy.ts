import { Fault, LIMITS, POLICY_FILE, type Policy } from "@veto/core";
import { type Commit, entryAt, isBlob, type Mirror, MODES, OutputTooLarge, readBlob, readTree } from "@veto/git";
import type { Review } from "../review.ts";
import type { Commits } from "./pin.ts";
import type { Repository } from "./repository.ts";
import { assertTrustedBase } from "./trust.ts";

/** Settles the review's policy, from the task and from the base. Nothing of the change is read. */
export async function adoptPolicy(review: Review, repository: Repository, { base, head }: Commits): Promise<Policy> {
  const { task, trusted_branches } = review.assignment;
  if (trusted_branches) {
    await assertTrustedBase(repository, trusted_branches, base, task.kind === "commit" ? head : undefined);
  }
  const file = base && (await readPolicyFile(repository.mirror, base));
  const { policy } = Object.assign(review.evidence, review.worker.policies(task, file));
  const { networkRefusal } = review.worker.options;
  if (networkRefusal !== undefined && policy.bootstrap?.network && (policy.test || task.kind === "finding")) {
    throw new Fault("policy_invalid", `bootstrap.network is refused on this worker: ${networkRefusal}`);
  }
  return policy;
}

async function readPolicyFile(mirror: Mirror, base: Commit): Promise<Buffer | undefined> {
  const tree = await readTree(mirror, base.tree);
  const entry = entryAt(tree, POLICY_FILE);
  if (!entry && entryAt(tree, ".veto.yaml")) {
    throw new Fault("policy_invalid", `the base has a .veto.yaml, but the policy's file is ${POLICY_FILE}: rename it`);
  }
  if (!entry) return undefined;
  if (!isBlob(entry) || entry.mode === MODES.link) {
    throw new Fault("policy_invalid", `${POLICY_FILE}: must be a plain file, not a link or a folder`);
  }
  return readBlob(mirror, entry.hash, 2 * LIMITS.policyBytes).catch((error: unknown) => {
    if (!(error instanceof OutputTooLarge)) throw error;
    throw new Fault("policy_invalid", `${POLICY_FILE}: larger than ${LIMITS.policyBytes / 1024} KB`);
  });
}
