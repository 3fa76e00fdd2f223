import { Fault, LIMITS, named, POLICY_FILE, type Rules, stepsOf, whyUnmet } from "@veto/core";
import {
  type Commit,
  entryAt,
  isBlob,
  leavesOf,
  type Mirror,
  MODES,
  OutputTooLarge,
  readBlob,
  readTree,
} from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { Progress } from "../progress.ts";
import type { Change } from "./change.ts";
import { proposePolicyFile } from "./proposed-policy.ts";

/** Settles the review's policy, from the task and from the trusted commit. Nothing of the change is read. */
export async function readPolicy(review: Progress, mirror: Mirror, trusted: Commit | undefined): Promise<Rules> {
  const { task } = review.assignment;
  let file = trusted && (await readPolicyFile(mirror, trusted));
  if (trusted && !file && task.kind === "commit" && task.propose_policy) {
    file = await proposePolicyFile(mirror, trusted, review.options.env);
  }
  const rules = review.applyPolicy(file);
  const { networkRefusal, labels = [] } = review.options;
  const lacking = rules.workers.filter((label) => !labels.includes(label));
  if (lacking.length > 0 && !whyUnmet("sandbox", rules, task)) {
    throw new Fault(
      "no_worker",
      `the policy asks for a worker with ${lacking.join(", ")}, which VETO_WORKER_LABELS lacks here`,
    );
  }
  if (networkRefusal !== undefined && rules.bootstrap?.network && !whyUnmet("sandbox", rules, task)) {
    throw new Fault("policy_invalid", `bootstrap.network is refused on this worker: ${networkRefusal}`);
  }
  if (!rules.test && task.kind === "commit") {
    const lack = trusted ? `the base's ${POLICY_FILE} has none` : "a root commit has no base to take one from";
    throw new Fault("policy_invalid", `a commit needs test.run: the task names none, and ${lack}`);
  }
  return rules;
}

/** Globs that match nothing would turn `pin` off in silence, and make `prove` refuse every change. */
export function assertTestFilesExist(rules: Rules, { base, head }: Change): void {
  for (const { pin, prove, files, field } of base ? stepsOf(rules) : []) {
    const isTest = matcherOf(files);
    const holdsTests = (snapshot: Change["base"]): boolean =>
      snapshot !== undefined && leavesOf(snapshot.tree).some(({ path }) => isTest(path));
    if ((!pin && !prove) || holdsTests(base) || (!pin && holdsTests(head))) continue;
    throw new Fault(
      "policy_invalid",
      `${field}.files (${named(files)}) matches no file, so ${pin ? "pin" : "prove"} could check nothing`,
    );
  }
}

export async function readPolicyFile(mirror: Mirror, base: Commit): Promise<Buffer | undefined> {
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
