import { join } from "node:path";
import { GitError, type GitResult, runGit } from "@veto/git";
import type { Host } from "./host.ts";

const MAX_REVISION_LENGTH = 1024;

/** The review checkout, which an agent has worked in. It is only asked questions that run nothing of its own. */
export class Checkout {
  readonly folder: string;
  readonly #host: Host;

  constructor(folder: string, host: Host) {
    this.folder = folder;
    this.#host = host;
  }

  /** The full hash, or undefined if there is no such commit. */
  async commitOf(revision: string): Promise<string | undefined> {
    if (revision.includes("\0") || revision.length > MAX_REVISION_LENGTH) return undefined;
    const { exitCode, stdout } = await this.#git(
      "rev-parse",
      "--verify",
      "--quiet",
      "--end-of-options",
      `${revision}^{commit}`,
    );
    return exitCode === 0 ? stdout.toString().trim() : undefined;
  }

  async trackedPaths(): Promise<string[]> {
    const { exitCode, stdout, complaint } = await this.#git("ls-files", "-z");
    if (exitCode !== 0) throw new GitError(`cannot read the index of ${this.folder}: ${complaint}`);
    return stdout.toString().split("\0").slice(0, -1);
  }

  #git(...args: string[]): Promise<GitResult> {
    const { env, signal } = this.#host;
    // Naming .git keeps git from finding a repository further up. With no protocol, a partial clone fetches nothing.
    const variables = { GIT_DIR: join(this.folder, ".git"), GIT_ALLOW_PROTOCOL: "" };
    return runGit(args, { env, signal, cwd: this.folder, variables });
  }
}
