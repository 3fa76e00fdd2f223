import { type CacheName, type Rules, type Secret, sha256 } from "@veto/core";
import { GitError, leavesOf } from "@veto/git";
import type { Sandbox, SandboxDriver, TreeSpec } from "@veto/sandbox";
import type { Listing } from "./changes.ts";
import { checkOut } from "./checkouts.ts";
import { Contents } from "./content/contents.ts";
import type { OtherRepositories } from "./content/sources.ts";
import { execute } from "./execute.ts";
import { COPY_FOLDERS_UP, failedToDebug, failedToRename } from "./hindrances.ts";
import { outputListener } from "./live-output.ts";
import { BASE_VARIABLES, refFilesFor } from "./refs.ts";
import { collectTexts } from "./report-files.ts";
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
  /** Called with the hosts that a cached install once reached. */
  onHosts(hosts: readonly string[]): void;
  /** Called after a run on an unedited tree, for each of its services. */
  onServiceLog(step: string, service: string, side: Side, log: Buffer): Promise<void>;
}

const LINEAGE_LENGTH = 256;

/** The checkouts of a review's two sides. It lets no result out that a lost cache could have caused. */
export class Trees {
  readonly options: WorkspaceOptions;
  readonly contents: Contents;
  /** Bootstrap's, once the review has allowed it to have them. */
  secrets: readonly Secret[] = [];
  readonly #checkouts = new Map<Side, TreeSpec>();
  readonly #refs = new Map<Side, Record<string, string>>();
  #lineage: Promise<string[]> | undefined;
  #hasEditedRunFailed = false;
  #copiesFoldersUp = false;
  #mayWatch = true;

  constructor(options: WorkspaceOptions) {
    this.options = options;
    this.contents = new Contents(options);
  }

  snapshot(side: Side): Snapshot {
    const snapshot = this.options[side];
    if (!snapshot) throw new Error("a root commit has no base to run");
    return snapshot;
  }

  /** The files of a side's .git that name commits. */
  async #refsOf(side: Side): Promise<Record<string, string>> {
    const { repository, base, head } = this.options;
    const other = side === "head" ? { snapshot: base, isBase: true } : { snapshot: head, isBase: false };
    const refs = this.#refs.get(side) ?? (await refFilesFor(repository, this.snapshot(side), other));
    this.#refs.set(side, refs);
    return refs;
  }

  /** The files of .git that differ from one checkout to another. Every git command opens HEAD. */
  async gitListing(side: Side): Promise<Listing> {
    const { commit } = this.snapshot(side);
    const isShallow = this.options.repository.mirror.shallow;
    const files = { HEAD: commit.hash + isShallow, index: commit.tree, ...(await this.#refsOf(side)) };
    return new Map(Object.entries(files).map(([name, text]) => [`.git/${name}`, `f${sha256(text)}`]));
  }

  /** The trees of the base and of its latest ancestors, the nearest first: code that the review has to trust anyway. */
  lineage(): Promise<string[]> {
    const { repository, base } = this.options;
    const list = async (hash: string): Promise<string[]> => {
      const args = ["rev-list", "--first-parent", "--no-commit-header", "--format=%T", `-n${LINEAGE_LENGTH}`, hash];
      return (await repository.mirror.git(args)).toString().trim().split("\n");
    };
    this.#lineage ??= base ? list(base.commit.hash) : Promise.resolve([]);
    return this.#lineage;
  }

  async checkout(side: Side): Promise<TreeSpec> {
    const known = this.#checkouts.get(side);
    if (known) return known;
    const { repository, driver, onCache } = this.options;
    const snapshot = this.snapshot(side);
    const parts = { content: await this.contents.of(snapshot), refs: await this.#refsOf(side) };
    const { cached, ...checkout } = await checkOut(repository, driver, snapshot, parts);
    onCache?.("checkout", cached);
    this.#checkouts.set(side, checkout);
    return checkout;
  }

  /** Does `work` in a new sandbox. If the sandbox itself has hindered it, that is cured and `work` starts over. */
  async inSandbox(open: () => Promise<Sandbox>, work: (sandbox: Sandbox) => Promise<Run>): Promise<Run> {
    const sandbox = await open();
    const run = await work(sandbox).finally(() => sandbox.dispose());
    if (!this.#copiesFoldersUp && this.options.driver.overlays && failedToRename(run)) this.#copiesFoldersUp = true;
    else if (this.#mayWatch && failedToDebug(run)) this.#mayWatch = false;
    else return run;
    return this.inSandbox(open, work);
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
    // An install is shared by changes with other bases.
    const env = this.options.base && step.name !== "bootstrap" ? { ...BASE_VARIABLES, ...step.env } : step.env;
    const prelude = this.#copiesFoldersUp ? COPY_FOLDERS_UP : "";
    // A service reads its own copy of the tree, unseen.
    const watch = request.watch === true && this.#mayWatch && services.length === 0;
    const run = await besideServices(services, { sandbox, driver, limits, signal }, (loopback) =>
      execute(sandbox, { ...step, env }, { limits, signal, onOutput, loopback, treePaths, prelude, watch }),
    );
    onEnd(run);
    if (request.collect !== undefined) run.collected = await collectTexts(sandbox, request.collect);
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
