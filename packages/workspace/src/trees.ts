import type { CacheName, Rules, Secret } from "@veto/core";
import { GitError, leavesOf } from "@veto/git";
import type { Sandbox, SandboxDriver, TreeSpec } from "@veto/sandbox";
import { checkOut } from "./checkouts.ts";
import { Contents } from "./content/contents.ts";
import type { OtherRepositories } from "./content/sources.ts";
import { execute } from "./execute.ts";
import { outputListener } from "./live-output.ts";
import type { Repository, Snapshot } from "./repository.ts";
import { isGreen, type Run, type Runnable, type RunRequest, type Side } from "./run.ts";
import { besideServices, type Service } from "./services.ts";

export interface WorkspaceOptions {
  repository: Repository;
  others: OtherRepositories;
  driver: SandboxDriver;
  rules: Rules;
  services: Map<string, Service>;
  head: Snapshot;
  /** A root commit and a finding have none. */
  base: Snapshot | undefined;
  signal: AbortSignal | undefined;
  onCache: ((cache: CacheName, hit: boolean) => void) | undefined;
  /** Sees the output that anyone who may read the review may see. */
  onOutput?: ((chunk: Buffer) => void) | undefined;
  /** Called as each command starts. What it returns is called once the command has ended. */
  onCommand(label: string, side: Side): (run: Run) => void;
  /** Called after a run on an unedited tree, for each of its services. */
  onServiceLog(step: string, service: string, side: Side, log: Buffer): Promise<void>;
}

/** The checkouts of a review's two sides. It lets no result out that a lost cache could have caused. */
export class Trees {
  readonly options: WorkspaceOptions;
  readonly contents: Contents;
  /** Bootstrap's, once the review has allowed it to have them. */
  secrets: readonly Secret[] = [];
  readonly #checkouts = new Map<Side, TreeSpec>();
  #hasEditedRunFailed = false;

  constructor(options: WorkspaceOptions) {
    this.options = options;
    this.contents = new Contents(options);
  }

  snapshot(side: Side): Snapshot {
    const snapshot = this.options[side];
    if (!snapshot) throw new Error("a root commit has no base to run");
    return snapshot;
  }

  async checkout(side: Side): Promise<TreeSpec> {
    const known = this.#checkouts.get(side);
    if (known) return known;
    const { repository, driver, onCache } = this.options;
    const snapshot = this.snapshot(side);
    const { cached, ...checkout } = await checkOut(repository, driver, snapshot, await this.contents.of(snapshot));
    onCache?.("checkout", cached);
    this.#checkouts.set(side, checkout);
    return checkout;
  }

  async execute(sandbox: Sandbox, step: Runnable, request: RunRequest): Promise<Run> {
    const { side, label = step.name } = request;
    const { repository, driver, rules, signal, onCommand, onServiceLog } = this.options;
    const onEnd = onCommand(label, side);
    const onOutput = outputListener(this.options, request);
    const { limits } = rules;
    const services = [...new Set(step.services)].flatMap((name) => this.options.services.get(name) ?? []);
    const treePaths = (): string[] => [
      ...new Set([...leavesOf(this.snapshot(side).tree).map(({ path }) => path), ...(request.edits?.keys() ?? [])]),
    ];
    const run = await besideServices(services, { sandbox, driver, limits, signal }, (loopback) =>
      execute(sandbox, step, { limits, signal, onOutput, loopback, treePaths }),
    );
    onEnd(run);
    // Mutants and canaries are meant to fail, and no other review reuses their runs. So one close look covers them all.
    const canWait = Boolean(request.edits?.size) && !step.overlay;
    const hasFailed = !isGreen(run) || run.exitCode !== 0;
    if (hasFailed && !canWait) await this.#assertWhole();
    else repository.leases.assertIntact();
    this.#hasEditedRunFailed ||= hasFailed && canWait;
    // An edited tree may hold tests that are never shown, and a service may log what they send.
    for (const [name, log] of (request.onEditedTree ? [] : run.serviceLogs) ?? []) {
      await onServiceLog(step.name, name, side, log);
    }
    return run;
  }

  async confirmEditedRuns(): Promise<void> {
    if (this.#hasEditedRunFailed) await this.#assertWhole();
  }

  /** A command may read the mirror through git. A corrupt file that only the change has would fail only the change. */
  async #assertWhole(): Promise<void> {
    const { repository, base, head } = this.options;
    repository.leases.assertIntact({ thoroughly: true });
    const commits = [...this.#checkouts.keys()].map((side) => this.snapshot(side).commit.hash);
    if (!(await repository.mirror.holdsFilesOf(commits)))
      throw new GitError("the mirror lost files while a command ran");
    if (base) await repository.mirror.git(["diff-tree", "-r", "--shortstat", base.tree.hash, head.tree.hash]);
  }
}
