import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { InputError, localPathOf, messageOf } from "@veto/core";
import { redact } from "../text/redact.ts";

const TIMEOUT_MS = 30_000;
/** In a working copy, HEAD is merely what someone has checked out. */
const LOCAL_DEFAULTS = ["refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"];

interface Host {
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal | undefined;
}

/** The commit that `ref`, or else the default branch, is at now. Throws InputError. */
export async function currentCommit(repo: string, ref: string | undefined, host: Host): Promise<string> {
  if (ref && /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/i.test(ref)) return ref.toLowerCase();
  const wanted = ref
    ? ["", "refs/tags/", "refs/heads/", "refs/remotes/"].map((space) => space + ref)
    : defaultsOf(repo);
  // A tag's commit is on the line that ends in ^{}.
  const found = await firstListed(
    repo,
    wanted.flatMap((name) => [`${name}^{}`, name]),
    host,
  );
  if (found) return found.commit;
  throw new InputError(`${repo} has no ${ref ?? "default branch"}: give --head a branch, a tag or a full hash`);
}

/** The ref of the default branch, if there is one. Throws InputError. */
export async function defaultBranch(repo: string, host: Host): Promise<string | undefined> {
  return (await firstListed(repo, defaultsOf(repo), host))?.name;
}

function defaultsOf(repo: string): string[] {
  return localPathOf(repo) === undefined ? ["HEAD"] : LOCAL_DEFAULTS;
}

async function firstListed(
  repo: string,
  names: string[],
  { env, signal }: Host,
): Promise<{ name: string; commit: string } | undefined> {
  const { stdout } = await promisify(execFile)("git", ["ls-remote", "--", repo, ...names], {
    env: { ...env, GIT_TERMINAL_PROMPT: "0" },
    timeout: TIMEOUT_MS,
    signal,
  }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    const [, said = messageOf(cause)] = messageOf(cause).split("\n");
    throw new InputError(`cannot list the branches of ${repo}: ${redact(said || "no answer")}`, { cause });
  });
  const commits = new Map(stdout.split("\n").map((line) => [line.split("\t")[1], line.split("\t")[0]]));
  for (const name of names) {
    const commit = commits.get(name);
    if (commit) return { name, commit };
  }
  return undefined;
}
