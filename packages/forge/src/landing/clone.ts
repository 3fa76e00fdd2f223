import { mkdir, rm } from "node:fs/promises";
import { GitError, type GitResult, runGit } from "@veto/git";
import type { MergeMethod } from "../contract.ts";
import { ForgeError, REQUEST_TIMEOUT_MS } from "../http.ts";
import { offerToken } from "../registry/fetch-tokens.ts";

export interface CloneOptions {
  /** This clone's own, which is emptied before its first use. */
  folder: string;
  address: string;
  /** The host's, for its proxies and certificates. */
  env: NodeJS.ProcessEnv;
  token(): Promise<string>;
  /** Veto's account, which makes the commits. */
  account: string;
}

/** A pull request's head, as it is to land on a branch's tip. */
export interface Proposal {
  method: MergeMethod;
  tip: string;
  head: string;
  message: string;
  /** The commit's date. With the same one, another process makes the same commit. */
  atMs: number;
}

export interface Commit {
  hash: string;
  tree: string;
  parents: string[];
}

/** `moved`: the branch was not where it was expected, and nothing has changed. */
export type PushAnswer = { pushed: true } | { moved: true } | { refused: string };

/** A clone with no files' contents but those that a merge needs. It makes the commits that land, and pushes them. */
export class LandingClone {
  readonly #options: CloneOptions;
  #isReady = false;

  constructor(options: CloneOptions) {
    this.#options = options;
  }

  async commit(hash: string): Promise<Commit> {
    await this.#fetch(hash);
    return this.#read(hash);
  }

  async contains(tip: string, hash: string): Promise<boolean> {
    await this.#fetch(tip);
    // Naming a commit that the clone lacks would have git ask the forge for it.
    return (await this.#git(["rev-list", "--max-count=10000", tip])).includes(hash);
  }

  /** The commit that the branch would move to, which is the head if that has the right form. Undefined on a conflict. */
  async prepare(proposal: Proposal): Promise<Commit | undefined> {
    const { method, tip, head, message } = proposal;
    await this.#fetch(tip, head);
    const own = await this.#read(head);
    if (method === "rebase") return this.#rebase(proposal);
    if (own.parents[0] === tip && own.parents.length === (method === "merge" ? 2 : 1)) return own;
    const tree = await this.#mergeTrees(tip, head);
    if (tree === undefined) return undefined;
    if (method === "merge") return this.#write(proposal, { tree, parents: [tip, head], message });
    const { author } = await this.#authorship(head);
    const coAuthors = await this.#git(["log", "--no-merges", "--format=Co-authored-by: %an <%ae>", `${tip}..${head}`]);
    const trailers = [...new Set(coAuthors.split("\n"))].filter(
      (line) => !line.endsWith(`<${author.GIT_AUTHOR_EMAIL}>`),
    );
    return this.#write(proposal, {
      tree,
      parents: [tip],
      message: [message, "", ...trailers].join("\n").trim(),
      author,
    });
  }

  /** Moves the branch only if it is still at `from`. The forge checks that, so nothing can slip in. */
  async push(branch: string, { from, to }: { from: string; to: string }): Promise<PushAnswer> {
    const ref = `refs/heads/${branch}`;
    const args = ["push", "--porcelain", `--force-with-lease=${ref}:${from}`, "origin", `${to}:${ref}`];
    const { exitCode, stdout, complaint, stderr } = await this.#run(args, { timeoutMs: REQUEST_TIMEOUT_MS });
    if (exitCode === 0) return { pushed: true };
    const rejection = /^!\t.*\t(.*)$/m.exec(stdout.toString())?.[1] ?? /error: 40[13]$/m.exec(complaint)?.[0];
    if (rejection === undefined) throw new ForgeError(`git could not push: ${complaint}`);
    if (/stale info|fetch first/.test(rejection) || /cannot lock ref|incorrect old value/.test(stderr))
      return { moved: true };
    return { refused: `${rejection} ${/^remote: (?:error: |GitLab: )(.*\S)/m.exec(stderr)?.[1] ?? ""}`.trim() };
  }

  async remove(): Promise<void> {
    this.#isReady = false;
    await rm(this.#options.folder, { recursive: true, force: true });
  }

  async #rebase(proposal: Proposal): Promise<Commit | undefined> {
    const { tip, head } = proposal;
    const isAhead = (await this.#git(["merge-base", tip, head])) === tip;
    if (isAhead && (await this.#git(["rev-list", "--merges", `${tip}..${head}`])) === "") return this.#read(head);
    const own = ["rev-list", "--reverse", "--topo-order", "--no-merges", "--cherry-pick", "--right-only"];
    let top = await this.#read(tip);
    for (const hash of (await this.#git([...own, `${tip}...${head}`])).split("\n").filter(Boolean)) {
      // With the commit's own parent below it, a merge with this one applies only that commit's edits.
      const { parents } = await this.#read(hash);
      const beside = await this.#write(proposal, { tree: top.tree, parents, message: "Rebasing" });
      const tree = await this.#mergeTrees(beside.hash, hash);
      if (tree === undefined) return undefined;
      top = await this.#write(proposal, { tree, parents: [top.hash], ...(await this.#authorship(hash)) });
    }
    return top;
  }

  async #mergeTrees(one: string, other: string): Promise<string | undefined> {
    const { exitCode, stdout, complaint } = await this.#run([
      "merge-tree",
      "--write-tree",
      "--no-messages",
      one,
      other,
    ]);
    if (exitCode === 0) return stdout.toString().trim();
    if (exitCode === 1 && complaint === "") return undefined;
    throw new GitError(complaint);
  }

  async #read(hash: string): Promise<Commit> {
    const [tree = "", ...parents] = (await this.#git(["log", "-1", "--format=%T %P", hash])).split(" ");
    return { hash, tree, parents };
  }

  async #authorship(hash: string) {
    const fields = await this.#git(["log", "-1", "--format=%an%x00%ae%x00%aI%x00%B", hash]);
    const [GIT_AUTHOR_NAME = "", GIT_AUTHOR_EMAIL = "", GIT_AUTHOR_DATE = "", message = ""] = fields.split("\0");
    return { author: { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE }, message };
  }

  async #write(
    { atMs }: Proposal,
    commit: { tree: string; parents: string[]; message: string; author?: Record<string, string> },
  ): Promise<Commit> {
    const { account, address } = this.#options;
    const { tree, parents, message, author } = commit;
    const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, account],
      [`GIT_${role}_EMAIL`, `${account}@users.noreply.${new URL(address).hostname}`],
      [`GIT_${role}_DATE`, `@${Math.floor(atMs / 1000)} +0000`],
    ]);
    const args = ["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), tree];
    const hash = await this.#git(args, {
      input: `${message}\n`,
      variables: { ...Object.fromEntries(identity), ...author },
    });
    return { hash, tree, parents };
  }

  /** The refs keep what was fetched, so that the next fetch brings only what is new. */
  async #fetch(...hashes: string[]): Promise<void> {
    try {
      if (!this.#isReady) await this.#create();
      const refs = hashes.map((hash, at) => `+${hash}:refs/fetched/${at}`);
      await this.#git(["fetch", "--quiet", "--no-tags", "--filter=blob:none", "origin", ...refs]);
    } catch (error) {
      // A damaged clone would fail for ever.
      this.#isReady = false;
      throw error;
    }
  }

  async #create(): Promise<void> {
    await this.remove();
    await mkdir(this.#options.folder, { recursive: true, mode: 0o700 });
    await this.#git(["init", "--quiet", "--bare", "--template="]);
    await this.#git(["remote", "add", "origin", this.#options.address]);
    this.#isReady = true;
  }

  async #git(args: string[], more: Extras = {}): Promise<string> {
    const { exitCode, stdout, complaint } = await this.#run(args, more);
    if (exitCode !== 0) throw new GitError(complaint || `git ${args[0]} exited with ${exitCode}`);
    return stdout.toString().trim();
  }

  async #run(args: string[], more: Extras = {}): Promise<GitResult> {
    const { folder, address, env, token } = this.#options;
    const withToken = { ...env, ...offerToken(env, address, await token()) };
    return runGit(["--git-dir", folder, ...args], { ...more, env: withToken, credentials: true });
  }
}

interface Extras {
  input?: string;
  variables?: Record<string, string>;
  timeoutMs?: number;
}
