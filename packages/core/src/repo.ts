import { posix } from "node:path";
import { z } from "zod";

const URL_LIKE = /^([a-z][a-z0-9+.-]*):\/\//i;
const SCP_LIKE = /^(?:([^@/:]+)@)?([^@/:]+):(.*)$/;
const SCHEMES = ["https", "http", "ssh", "git", "file"];

/** Whether `repo` is a plain path, as opposed to a URL or `host:path`. */
export function isPath(repo: string): boolean {
  return !URL_LIKE.test(repo) && !SCP_LIKE.test(repo);
}

/** The folder that a path or a file URL names. */
export function localPathOf(repo: string): string | undefined {
  if (isPath(repo)) return repo;
  return /^file:\/\//i.test(repo) ? decodeURIComponent(new URL(repo).pathname) : undefined;
}

function objectionTo(repo: string): string | undefined {
  if (/^-|^[^/]*@-|:\/\/(?:[^/]*@)?-/.test(repo)) return "must not start with -, nor may its host";
  if (/\p{Cc}/u.test(repo)) return "must not contain control characters";
  if (/^[^/]*::/.test(repo)) return "git's remote helpers (NAME::) are not allowed";
  const scheme = URL_LIKE.exec(repo)?.[1]?.toLowerCase();
  if (scheme === undefined) return undefined;
  if (!SCHEMES.includes(scheme)) return `expected a path, or a URL of ${SCHEMES.join(", ")}`;
  // git and URL parsers disagree on these, so an allowed prefix could be made to mean another place.
  if (!URL.canParse(repo) || /[\\?#]|%(?:2f|5c|2e|00|(?![0-7][0-9a-f]|[c-f89ab][0-9a-f]))/i.test(repo))
    return "is not a plain URL";
  const url = new URL(repo);
  if (url.password || (url.username && scheme !== "ssh")) {
    return "must not contain credentials, which would be signed into the manifest; give them to git on the worker";
  }
  try {
    decodeURIComponent(url.pathname);
  } catch {
    return "is not a plain URL";
  }
  return undefined;
}

export const repoSchema = z
  .string()
  .min(1)
  .max(2048)
  .superRefine((repo, context) => {
    const message = objectionTo(repo);
    if (message) context.addIssue({ code: "custom", message });
  });

/** One spelling for a valid repository's address, for comparing. It is not for fetching. */
export function normalizeRepo(repo: string): string {
  const tidy = (path: string): string =>
    posix
      .normalize(path)
      .replace(/\/+$/, "")
      .replace(/\/?\.git$/, "");
  const local = localPathOf(repo);
  if (local !== undefined) return tidy(local);
  if (URL_LIKE.test(repo)) {
    const { protocol, host, pathname } = new URL(repo);
    return `${protocol}//${host.toLowerCase()}${tidy(pathname || "/")}`;
  }
  const [, , host = "", path = ""] = SCP_LIKE.exec(repo) ?? [];
  return `ssh://${host.toLowerCase()}${tidy(`/${path}`)}`;
}

/** As a prefix, allows every repository. */
export const ANY_REPO = "*";

/** Prefixes match whole segments: `/srv/git` allows `/srv/git/a`, but not `/srv/git-private`. */
export function isRepoAllowed(repo: string, prefixes: readonly string[]): boolean {
  if (prefixes.includes(ANY_REPO)) return true;
  if (repo.split(/[/:]/).includes("..")) return false;
  const address = `${normalizeRepo(repo)}/`;
  return prefixes.some((prefix) => address.startsWith(`${normalizeRepo(prefix)}/`));
}
