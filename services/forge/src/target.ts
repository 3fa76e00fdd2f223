import type { Context } from "./context.ts";
import type { Run } from "./run.ts";

export type Target = Pick<Run, "branch" | "base" | "policyFrom">;

/**
 * What a merge into this branch is judged against. Anyone who can push can write the policy on an ordinary branch, such
 * as the one below a stacked pull request, so there the default branch gives it.
 */
export async function targetOf(context: Context, branch: string): Promise<Target | undefined> {
  const { info, reviews } = context;
  const found = await branchOf(context, branch);
  if (!found) return undefined;
  const target = { branch, base: found.tip };
  if (branch === info.defaultBranch || found.isProtected || (await reviews.trusts(branch))) return target;
  const trusted = await branchOf(context, info.defaultBranch);
  return trusted && { ...target, policyFrom: trusted.tip };
}

export async function branchOf({ branches, repo }: Context, name: string): ReturnType<Context["repo"]["branch"]> {
  if (!branches.has(name)) branches.set(name, await repo.branch(name));
  return branches.get(name);
}
