import { realpath } from "node:fs/promises";
import { ANY_REPO, type Assignment, isRepoAllowed, localPathOf, repoOf, type Task } from "@veto/core";

/** The worker's own say on a task's repository. */
export async function whyNotToFetch(
  { task, allowed_repos }: Assignment,
  ownPrefixes: string[],
): Promise<string | undefined> {
  const repo = repoOf(task);
  if (repo === undefined) return undefined;
  if (!(await mayFetch(repo, ownPrefixes))) return `${repo} is outside the worker's VETO_ALLOWED_REPOS`;
  if (allowed_repos && !(await mayFetch(repo, allowed_repos)))
    return `${repo} leads out of the tenant's allowed repositories`;
  return undefined;
}

/** For a repository that a policy or a tree names. The producer has not seen it, so the tenant's list is read here. */
export async function whyNotToFetchOther(
  repo: string,
  task: Task,
  lists: { own: string[]; tenant?: () => Promise<string[]> },
): Promise<string | undefined> {
  if (repo === repoOf(task)) return undefined;
  if (!(await mayFetch(repo, lists.own))) return `${repo} is outside VETO_ALLOWED_REPOS`;
  if (lists.tenant && !(await mayFetch(repo, await lists.tenant())))
    return `${repo} is not among the tenant's allowed repositories`;
  return undefined;
}

/** A local repository counts by where its links lead. */
async function mayFetch(repo: string, prefixes: string[]): Promise<boolean> {
  if (!isRepoAllowed(repo, prefixes)) return false;
  if (prefixes.includes(ANY_REPO) || localPathOf(repo) === undefined) return true;
  const real = await resolved(repo);
  // One that is absent is the fetch's to report.
  return real === repo || isRepoAllowed(real, await Promise.all(prefixes.map(resolved)));
}

async function resolved(address: string): Promise<string> {
  const path = localPathOf(address);
  return path === undefined ? address : realpath(path).catch(() => address);
}
