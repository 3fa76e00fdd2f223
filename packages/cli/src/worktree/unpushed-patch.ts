import { InputError, isPath, LIMITS, named, normalizeRepo } from "@veto/core";
import { checkGitVersion, git, OutputTooLarge, runGit } from "@veto/git";
import { absoluteRepo } from "../reviews/tasks/files.ts";
import type { Unpushed } from "./contract.ts";

export interface UnpushedPatch {
  /** The address from which a worker can fetch `base`. */
  repo: string;
  base: string;
  /** What people call the base, such as `main`. */
  branch: string;
  patch: Buffer;
}

/** Runs git with the user's own settings, and gives its output or, where it fails, nothing. */
type Ask = (...args: string[]) => Promise<string>;

function askingIn(root: string, env: NodeJS.ProcessEnv): Ask {
  return async (...args) => {
    const { exitCode, stdout } = await runGit(args, { cwd: root, env, credentials: true });
    return exitCode === 0 ? stdout.toString().trim() : "";
  };
}

/** The remote's default branch, such as `origin/main`, if the checkout has fetched one. */
export function fetchedDefault(root: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return findBase(askingIn(root, env), undefined).then(
    ({ remote, branch }) => `${remote}/${branch}`,
    (error: unknown) => (error instanceof InputError ? undefined : Promise.reject(error)),
  );
}

/**
 * What merging a commit into the base would alter. The base is the remote's branch as it was last fetched, since a local
 * branch may hold commits that were never pushed.
 */
export async function unpushedPatch(change: Unpushed, env: NodeJS.ProcessEnv): Promise<UnpushedPatch> {
  await checkGitVersion(env);
  const options = { cwd: change.root, env, credentials: true };
  const ask = askingIn(change.root, env);
  const { remote, branch, base } = await findBase(ask, change.base);
  const address = (await ask("config", "veto.repo")) || (await ask("remote", "get-url", remote));

  const merge = await runGit(
    ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, change.head],
    options,
  );
  const [tree = "", ...conflicts] = merge.stdout.toString().split("\0").filter(Boolean);
  if (merge.exitCode !== 0) {
    const cause = conflicts.length > 0 ? `they conflict in ${named([...new Set(conflicts)])}` : merge.complaint;
    throw new InputError(`the change cannot be merged into ${remote}/${branch}: ${cause}. Merge or rebase first`);
  }
  const diff = ["diff-tree", "-r", "--patch", "--binary", "--full-index", "--find-renames", base, tree];
  const patch = await git(diff, { ...options, maxBytes: LIMITS.patchBytes }).catch((error: unknown) => {
    if (!(error instanceof OutputTooLarge)) throw error;
    throw new InputError(`the change is over ${LIMITS.patchBytes >> 20} MB; add what is generated to .gitignore`);
  });
  return { repo: absoluteRepo(withoutCredentials(address), change.root), base, branch, patch };
}

async function findBase(
  ask: Ask,
  given: string | undefined,
): Promise<{ remote: string; branch: string; base: string }> {
  const remotes = (await ask("remote")).split(/\r?\n/).filter(Boolean);
  const wanted = given?.replace(/^refs\/(heads|remotes)\//, "");
  const prefixed = remotes.find((name) => wanted?.startsWith(`${name}/`));
  const remote = prefixed ?? (remotes.length === 1 ? remotes[0] : remotes.find((name) => name === "origin"));
  if (remote === undefined) {
    throw new InputError("the fleet fetches the base from the remote `origin`, and this checkout has none");
  }
  const prefix = `refs/remotes/${remote}/`;
  const usual = [(await ask("symbolic-ref", `${prefix}HEAD`)).slice(prefix.length), "main", "master"];
  const branches = wanted === undefined ? usual : [prefixed ? wanted.slice(remote.length + 1) : wanted];
  for (const branch of branches.filter(Boolean)) {
    const ref = /^[0-9a-f]{40}$/.test(branch) ? branch : prefix + branch;
    const base = await ask("rev-parse", "--verify", `${ref}^{commit}`);
    if (base) return { remote, branch, base };
  }
  const missing = wanted === undefined ? "default branch" : `branch ${branches[0]}`;
  throw new InputError(
    `${remote} has no ${missing} that this checkout has fetched: run \`git fetch\`, or name the base`,
  );
}

/** A clone's address may hold a token, which must not reach a manifest. */
function withoutCredentials(address: string): string {
  return address.replace(/^(https?:\/\/)[^/]*@/i, "$1");
}

/** The usual HTTPS address of a repository that is cloned over SSH. */
export function httpsAddress(repo: string): string | undefined {
  const address = isPath(repo) ? "" : normalizeRepo(repo);
  const [, host, path] = /^ssh:\/\/([^/:]+)(?::\d+)?(\/.*)$/.exec(address) ?? [];
  return host && `https://${host}${path}.git`;
}
