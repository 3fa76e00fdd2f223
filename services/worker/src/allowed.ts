import { realpath } from "node:fs/promises";
import { ANY_REPO, isRepoAllowed, localPathOf } from "@veto/core";

/** The worker's own say on a repository. A local one counts by where its links lead. */
export async function mayFetch(repo: string, prefixes: string[]): Promise<boolean> {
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
