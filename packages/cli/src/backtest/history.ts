import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { InputError, messageOf, parseTask } from "@veto/core";
import { git } from "@veto/git";
import { openProject, type Project } from "@veto/propose";

/** A commit, and the first parent that it is reviewed against. */
export interface PastCommit {
  /** The commit of the history. It is also the head, unless the review is of its undoing. */
  commit: string;
  head: string;
  base: string;
  title: string;
}

/** Reads a repository where it lies or, given a URL, from a clone that lasts as long as `read` does. */
export async function withProject<Result>(
  { repo, head }: { repo: string; head: string },
  { env, signal }: { env: NodeJS.ProcessEnv; signal: AbortSignal },
  read: (project: Project) => Promise<Result>,
): Promise<Result> {
  // A task's rules for an address keep git from taking it for a flag or a helper.
  parseTask({ kind: "commit", repo, head: "HEAD" });
  if (isAbsolute(repo)) return read(await openProject(repo, env, head));
  const folder = await mkdtemp(join(tmpdir(), "veto-backtest-"));
  try {
    await git(["clone", "--bare", "--quiet", "--", repo, folder], { env, signal, credentials: true }).catch((cause) => {
      throw new InputError(`cannot clone ${repo}: ${messageOf(cause)}`, { cause });
    });
    return await read(await openProject(folder, env, head));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Of the last `count` first-parent commits, those that have a parent and differ from it. The oldest comes first. */
export async function lastCommits(project: Project, count: number): Promise<PastCommit[]> {
  const flags = ["--first-parent", "--no-show-signature", "-z", "--format=%H %T %s"];
  const log = await project.git(
    "log",
    ...flags,
    `--max-count=${Math.min(count + 1, 2 ** 31 - 1)}`,
    project.commit,
    "--",
  );
  const line = log
    .split("\0")
    .filter(Boolean)
    .map((entry) => entry.split(" "))
    .reverse();
  return line.flatMap(([head = "", tree, ...words], index) => {
    const [base, baseTree] = line[index - 1] ?? [];
    return base === undefined || tree === baseTree ? [] : [{ commit: head, head, base, title: words.join(" ") }];
  });
}
