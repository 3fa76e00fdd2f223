import { type Assignment, Fault, named, POLICY_FILE, shellQuoted } from "@veto/core";
import { type Commit, defaultBranchOf, entryAt, isAncestor, type Mirror, mergeBases, readTree } from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { Repository } from "@veto/workspace";

/**
 * The one commit whose word counts: for the policy, for what an install with secrets may read, and for the owners.
 * It is the base, unless the base is itself a change that nobody has accepted, and the task names the branch below.
 */
export async function findTrustedCommit(
  repository: Repository,
  { task, trusted_branches }: Assignment,
  { base, head, policyFrom }: Record<"base" | "policyFrom", Commit | undefined> & { head: Commit },
): Promise<Commit | undefined> {
  if (trusted_branches) {
    await assertTrustedBase(repository, trusted_branches, base, task.kind === "commit" ? head : undefined);
  }
  return policyFrom ?? base;
}

/** Whether a commit has landed on a trusted branch, or else on the default branch. */
export async function isAcceptedCode(
  repository: Repository,
  { trusted_branches = ["HEAD"] }: Assignment,
  commit: Commit | undefined,
): Promise<boolean> {
  if (!commit) return false;
  for (const tip of await repository.resolver.commits(await trustedRefs(repository, trusted_branches))) {
    if (await isAncestor(repository.mirror, commit, tip)) return true;
  }
  return false;
}

/**
 * Keeps a submitter from choosing the rules by choosing the base. It must be on a trusted branch, carry that branch's
 * present policy, and not hide part of the change. `head` is absent where nothing is compared.
 */
async function assertTrustedBase(
  repository: Repository,
  branches: readonly string[],
  base: Commit | undefined,
  head: Commit | undefined,
): Promise<void> {
  if (!base) throw new Fault("policy_invalid", "a root commit has no trusted base to give its policy");
  const { mirror, resolver } = repository;
  const refs = await trustedRefs(repository, branches);
  const whole = refs[0] ? `. For a branch that is stacked on another, ${baseFlag(refs[0])} judges the whole stack` : "";
  let objection = `is on none of the trusted branches (${named(branches)})${whole}`;
  for (const [index, tip] of (await resolver.commits(refs)).entries()) {
    if (!(await isAncestor(mirror, base, tip))) continue;
    const flaw = await flawOf(mirror, base, head, tip);
    if (!flaw) return;
    objection = `${flaw}: use the tip of the branch, with ${baseFlag(refs[index] ?? "")}`;
  }
  throw new Fault("policy_invalid", `the base ${base.hash} ${objection}`);
}

const baseFlag = (ref: string): string => `\`--base ${shellQuoted(ref)}\``;

/** Only branches count, since a tag of the same name is easier to push. */
async function trustedRefs({ mirror, resolver }: Repository, branches: readonly string[]): Promise<string[]> {
  const refs = await resolver.refs(branches);
  const patterns = branches.flatMap((name) => {
    if (name === "HEAD") return defaultBranchOf(mirror.repo, refs) ?? [];
    return name.startsWith("refs/") ? name : `refs/heads/${name}`;
  });
  const isTrusted = matcherOf(patterns);
  return [...refs.keys()].filter((ref) => isTrusted(ref));
}

async function flawOf(
  mirror: Mirror,
  base: Commit,
  head: Commit | undefined,
  tip: Commit,
): Promise<string | undefined> {
  if (base.hash === tip.hash) return undefined;
  const policyAt = async ({ tree }: Commit): Promise<string | undefined> =>
    entryAt(await readTree(mirror, tree), POLICY_FILE)?.hash;
  if ((await policyAt(base)) !== (await policyAt(tip))) return `has a ${POLICY_FILE} that is out of date`;
  if (!head) return undefined;
  // Against an older base, undoing what the branch did since would not show as a change.
  const [fromTip] = await mergeBases(mirror, tip, head);
  const [fromBase] = await mergeBases(mirror, base, head);
  return fromTip === fromBase || fromTip === head.hash ? undefined : "is older than where the change left the branch";
}
