import { existsSync } from "node:fs";
import { copyFile, mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "@veto/core";
import { AUTHORSHIP } from "./commit-tree.ts";
import { git, runGit } from "./run.ts";

type Git = (args: string[], input?: Buffer) => Promise<Buffer>;

/**
 * Makes a commit of a checkout's files as they are on disk, on top of its HEAD, and returns its hash. Untracked files
 * count and ignored ones do not. Like `git stash create`, it adds objects and alters no ref, index or file.
 */
export async function commitWorktree(root: string, env: NodeJS.ProcessEnv): Promise<string> {
  // The user's own settings say what is ignored, and how line ends and filters apply.
  const options = { cwd: root, env, credentials: true };
  const ask = async (...args: string[]): Promise<string> =>
    (await runGit(["rev-parse", ...args], options)).stdout.toString().replace(/\n$/, "");
  if (!existsSync(join(root, ".git"))) throw new InputError(`${root} is not the top of a git work tree`);
  const [head, merging] = [await ask("-q", "--verify", "HEAD"), await ask("-q", "--verify", "MERGE_HEAD")];
  if (!head) throw new InputError(`${root} has no commit yet, so there is no base to compare its files with`);

  const scratch = await mkdtemp(join(tmpdir(), "veto-index-"));
  try {
    const variables = { ...AUTHORSHIP, GIT_INDEX_FILE: join(scratch, "index") };
    const onCopy: Git = (args, input) =>
      git(["-c", "core.splitIndex=false", ...args], { ...options, variables, input });
    await copyIndex(resolve(root, await ask("--git-path", "index")), variables.GIT_INDEX_FILE);
    await unhideEdits(onCopy, root);
    await onCopy(["add", "--all", "--sparse"]);
    const tree = (await onCopy(["write-tree"])).toString().trim();
    const parents = [head, merging].flatMap((parent) => (parent ? ["-p", parent] : []));
    return (await onCopy(["commit-tree", "--no-gpg-sign", ...parents, "-m", "The work tree", tree])).toString().trim();
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** The copy spares git from reading unchanged files. It must not look newer, or git would trust a stale entry. */
async function copyIndex(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return;
  const writtenS = Math.floor((await stat(from)).mtimeMs / 1000);
  await copyFile(from, to);
  await utimes(to, writtenS, writtenS);
}

/** `git add` passes over a file that is marked as assume-unchanged or skip-worktree, so its entry is written anew. */
async function unhideEdits(onCopy: Git, root: string): Promise<void> {
  const entries = (await onCopy(["ls-files", "-v", "--stage", "-z"])).toString("latin1").split("\0");
  const isOnDisk = (entry: string): boolean =>
    existsSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.from(entry.slice(entry.indexOf("\t") + 1), "latin1")]));
  // A skip-worktree file that is absent lies outside a sparse checkout, and was not deleted.
  const hidden = entries.filter((entry) => (/^s /i.test(entry) ? isOnDisk(entry) : /^[a-z] /.test(entry)));
  const unmarked = Buffer.from(hidden.map((entry) => `${entry.slice(2)}\0`).join(""), "latin1");
  if (hidden.length > 0) await onCopy(["update-index", "-z", "--index-info"], unmarked);
}
