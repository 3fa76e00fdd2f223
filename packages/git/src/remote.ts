import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { Fault, localPathOf } from "@veto/core";
import type { Mirror } from "./mirror.ts";
import { GitError } from "./run.ts";

/** What a repository says, now, that its refs mean: hashes by full name, with annotated tags peeled. */
export type Refs = ReadonlyMap<string, string>;

const LISTING_TIMEOUT_MS = 120_000;
const CLONE_DEFAULTS = [
  "refs/remotes/origin/HEAD",
  "refs/heads/main",
  "refs/heads/master",
  "refs/remotes/origin/main",
  "refs/remotes/origin/master",
];

/** Throws a `repo_unreachable` Fault. */
export async function askRemote(mirror: Mirror, filters: string[]): Promise<string> {
  const listing = await mirror
    .git(["ls-remote", ...filters, "--", mirror.repo], { credentials: true, timeoutMs: LISTING_TIMEOUT_MS })
    .catch((error: unknown) => {
      throw error instanceof GitError ? new Fault("repo_unreachable", `${mirror.repo}: ${error.message}`) : error;
    });
  return listing.toString();
}

export async function listRemote(mirror: Mirror, filters: string[] = []): Promise<Map<string, string>> {
  const listing = await askRemote(mirror, filters);
  const refs = new Map<string, string>();
  for (const [, hash = "", name = ""] of listing.matchAll(/^([0-9a-f]+)\t(.+?)(?:\^\{\})?$/gm)) {
    if (hash.length !== 40) throw new Fault("repo_unreachable", `${mirror.repo}: only SHA-1 repositories can be read`);
    refs.set(name, hash);
  }
  return refs;
}

/** The ref of the default branch. In a working copy HEAD is only what happens to be checked out, so it does not count. */
export function defaultBranchOf(repo: string, refs: Refs): string | undefined {
  const path = localPathOf(repo);
  if (path === undefined) return refs.has("HEAD") ? "HEAD" : CLONE_DEFAULTS.slice(1, 3).find((ref) => refs.has(ref));
  const bare = basename(path) !== ".git" && existsSync(join(path, "objects")) && !existsSync(join(path, ".git"));
  return [...CLONE_DEFAULTS, ...(bare ? ["HEAD"] : [])].find((ref) => refs.has(ref));
}

/** The refs that git would take `name` for. A full name means only itself. */
export function refsNamed(name: string, refs: Refs): string[] {
  if (name === "HEAD" || name === "@") return refs.has("HEAD") ? ["HEAD"] : [];
  const forms = name.startsWith("refs/")
    ? [name]
    : [...["", "tags/", "heads/", "remotes/"].map((kind) => `refs/${kind}${name}`), `refs/remotes/${name}/HEAD`];
  return forms.filter((ref) => refs.has(ref));
}
