import type { Limits } from "@veto/core";
import { GitError } from "@veto/git";
import type { Command, Execution, Sandbox, SandboxDriver } from "@veto/sandbox";
import type { Side } from "@veto/suite";
import type { Repository } from "../repository/repository.ts";
import type { Review } from "../review.ts";

/** Runs a review's commands, and lets no result out that a lost cache could have caused. */
export class Runner {
  readonly sandbox: SandboxDriver;
  readonly limits: Limits;
  /** The commits whose files a command may have read through git. */
  readonly commits = new Set<string>();
  readonly #review: Review;
  readonly #repository: Repository;

  constructor(review: Review, repository: Repository, sandbox: SandboxDriver, limits: Limits) {
    this.sandbox = sandbox;
    this.limits = limits;
    this.#review = review;
    this.#repository = repository;
  }

  async run(
    workspace: Sandbox,
    label: { step: string; side: Side },
    command: Omit<Command, "limits" | "signal">,
  ): Promise<Execution> {
    const { run, signal } = this.#review;
    const { mirror, holdings } = this.#repository;
    const execution = await workspace.run({ ...command, limits: this.limits, signal });
    run.sandbox = this.sandbox.kind;
    run.limits = this.sandbox.enforcement;
    run.commands ??= [];
    run.commands.push({ ...label, exit_code: execution.exitCode, duration_ms: Math.round(execution.durationMs) });
    holdings.assertIntact();
    if (execution.exitCode !== 0 && !(await mirror.holdsFilesOf([...this.commits]))) {
      throw new GitError("the mirror lost files while a command ran");
    }
    return execution;
  }
}
