import { realpath } from "node:fs/promises";
import { ANY_REPO, type Assignment, isRepoAllowed, localPathOf, repoOf } from "@veto/core";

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
