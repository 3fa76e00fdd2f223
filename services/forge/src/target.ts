import { POLICY_FILE } from "@veto/core";
import type { Context } from "./context.ts";
import type { Run } from "./run.ts";

export type Target = Pick<Run, "branch" | "base" | "policyFrom" | "lacksPolicy" | "isShadow">;

/**
 * What a merge into this branch is judged against. Anyone who can push can write the policy on an ordinary branch, such
 * as the one below a stacked pull request, so there the default branch gives it.
 */
export async function findTarget(context: Context, branch: string): Promise<Target | undefined> {
  const { defaultBranch, reviews, watch } = context;
  const found = await readBranch(context, branch);
  if (!found) return undefined;
  const isTrusted = branch === defaultBranch || found.isProtected || (await reviews.trusts(branch));
  const trusted = isTrusted ? found : await readBranch(context, defaultBranch);
  if (!trusted) return undefined;
  const lacksPolicy = !(await hasPolicy(context, isTrusted ? branch : defaultBranch, trusted.tip));
  return {
    branch,
    base: found.tip,
    ...(!isTrusted && { policyFrom: trusted.tip }),
    ...(lacksPolicy && { lacksPolicy }),
    ...((lacksPolicy || watch.shadow) && { isShadow: true }),
  };
}

export async function readBranch({ branches, repo }: Context, name: string): ReturnType<Context["repo"]["branch"]> {
  if (!branches.has(name)) branches.set(name, await repo.branch(name));
  return branches.get(name);
}

async function hasPolicy({ policies, repo }: Context, branch: string, tip: string): Promise<boolean> {
  const known = policies.get(branch);
  const isPresent = known?.tip === tip ? known.isPresent : (await repo.firstFile(tip, [POLICY_FILE])) !== undefined;
  policies.set(branch, { tip, isPresent });
  return isPresent;
}
