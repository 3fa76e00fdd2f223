import { digestOf, type Secret, stepsOf } from "@veto/core";
import type { Sandbox } from "@veto/sandbox";
import { type Built, bootstrapLayer, keepAsLayer } from "./bootstrap.ts";
import { inputsOf } from "./bootstrap-inputs.ts";
import { applyEdits } from "./edits.ts";
import { mergeRuns } from "./retry.ts";
import { hitLimit, isGreen, type Run, type Runnable, type RunRequest, type Side } from "./run.ts";
import { runWithServiceControl } from "./service-control.ts";
import { Trees, type WorkspaceOptions } from "./trees.ts";

const keyOf = (side: Side, steps: readonly Runnable[]): string => [side, ...steps.map(({ name }) => name)].join(" ");

/** Runs one review's steps. Each run gets a fresh tree, with what bootstrap and the steps that it needs wrote. */
export class Workspace {
  readonly #trees: Trees;
  readonly #bootstraps = new Map<Side, Built>();
  /** What the last of some steps wrote, when they ran in that order. */
  readonly #layers = new Map<string, string>();
  readonly #controls = new Map<string, Run>();
  /** One run's tree is removed while the review goes on. */
  #disposal: Promise<unknown> = Promise.resolve();

  /** Has the change checked out and confirmed before `work` runs anything, and lets out nothing that a lost cache could have caused. */
  static async with<Result>(
    options: WorkspaceOptions,
    work: (workspace: Workspace) => Promise<Result>,
  ): Promise<Result> {
    const trees = new Trees(options);
    await trees.checkout("head");
    const workspace = new Workspace(trees);
    try {
      return await work(workspace).finally(() => trees.confirmEditedRuns());
    } finally {
      await workspace.#disposal;
    }
  }

  private constructor(trees: Trees) {
    this.#trees = trees;
  }

  giveSecrets(secrets: readonly Secret[]): void {
    this.#trees.secrets = secrets;
  }

  /** The change's files that `bootstrap.inputs` matches, and that come from a submodule or from LFS. */
  async inputsInContent(): Promise<string[]> {
    return (await inputsOf(this.#trees, "head"))?.inContent ?? [];
  }

  /** Undefined if there was no need to run it. With `fresh` it runs whatever the cache holds. */
  async bootstrap(side: Side, fresh = false): Promise<Run | undefined> {
    const bootstrap = this.#trees.options.rules.bootstrap;
    if (!bootstrap || (!fresh && this.#bootstraps.get(side)?.layer)) return undefined;
    const built = await bootstrapLayer(this.#trees, bootstrap, side, fresh);
    this.#bootstraps.set(side, built);
    return built.run;
  }

  /** Runs a step once, unless one of its services fails. */
  run(step: Runnable, request: RunRequest): Promise<Run> {
    const hasBase = this.#trees.options.base !== undefined;
    return runWithServiceControl((...run) => this.#runOnce(...run), step, request, hasBase);
  }

  async #runOnce(step: Runnable, request: RunRequest): Promise<Run> {
    const { side } = request;
    const { signal, driver, repository } = this.#trees.options;
    signal?.throwIfAborted();
    const { layers, mounts } = await this.#trees.checkout(side);
    const bootstrap = await this.bootstrap(side);
    if (bootstrap && !isGreen(bootstrap)) return blocked("bootstrap", bootstrap);
    const stack = [...layers, ...[this.#bootstraps.get(side)?.layer?.content ?? []].flat()];

    const edits = new Map([...(step.overlay?.edits ?? []), ...(request.edits ?? [])]);
    const needed = step.after ?? [];
    // What the needed steps made of the unedited tree is of no use for an edited one, so there they run again.
    for (const [index, need] of edits.size > 0 ? [] : needed.entries()) {
      const key = keyOf(side, needed.slice(0, index + 1));
      const run = this.#layers.has(key)
        ? undefined
        : await this.run({ ...need, after: needed.slice(0, index) }, { side });
      const layer = this.#layers.get(key);
      if (run && layer === undefined) return blocked(need.name, run);
      stack.push(...[layer ?? []].flat());
    }
    const sandbox = await driver.open({ layers: stack, mounts });
    try {
      await applyEdits(sandbox, repository.mirror, await this.#trees.contents.fillIn(edits));
      for (const need of edits.size > 0 ? needed : []) {
        const run = await this.#trees.execute(sandbox, need, { side, onEditedTree: true });
        if (run.unexplained) return blocked(need.name, run);
      }
      const run = await this.#trees.execute(sandbox, step, { ...request, onEditedTree: edits.size > 0 });
      if (edits.size === 0 && !run.unexplained) await this.#keepIfNeeded(sandbox, step, side);
      return run;
    } finally {
      const earlier = this.#disposal;
      this.#disposal = Promise.all([earlier, sandbox.dispose()]);
      await earlier;
    }
  }

  /**
   * Runs a step under its `retries`. A run that met a limit is not repeated, since it is the dearest kind.
   * `isSettled` spares the retries of a red run that is good enough, and `first` is a run that was made already.
   */
  async runWithRetries(
    step: Runnable,
    request: RunRequest,
    isSettled?: (run: Run) => Promise<boolean> | boolean,
    first?: Run,
  ): Promise<Run> {
    let run = first ?? (await this.run(step, request));
    for (let retry = 0; retry < (step.retries ?? 0); retry++) {
      if (isGreen(run) || hitLimit(run) || (await isSettled?.(run))) break;
      run = mergeRuns(run, await this.run(step, request));
    }
    return run;
  }

  /** The step on the base, from an earlier review unless `fresh`. A root commit has none. */
  async control(
    step: Runnable,
    label: string,
    fresh = false,
    runOnBase = (): Promise<Run> => this.run(step, { side: "base", label }),
  ): Promise<Run | undefined> {
    const { base, baseRuns, sharedControls, signal, onCache } = this.#trees.options;
    if (!base) return undefined;
    const key = this.#resultKeyOf(step, "base");
    const known = this.#controls.get(key);
    if (known && !(fresh && known.cached)) return known;
    const run = await baseRuns.get(this.#localKeyOf(key), { fresh, signal }, async () => {
      const shared = fresh || step.overlay ? undefined : await sharedControls?.get(key);
      if (shared) return { ...shared, cached: true };
      const made = await runControl(step, runOnBase);
      await this.#share(step, key, made);
      return made;
    });
    onCache?.("base_result", run.cached === true);
    this.#controls.set(key, run);
    return run;
  }

  /** The step's control, if this worker has it without running anything. */
  knownControl(step: Runnable): Run | undefined {
    const { base, baseRuns } = this.#trees.options;
    return base && baseRuns.peek(this.#localKeyOf(this.#resultKeyOf(step, "base")));
  }

  /** Offers the change's green run as the control of later reviews, whose base has this tree once the change has landed. */
  async keepAsControl(step: Runnable, run: Run): Promise<void> {
    const key = this.#resultKeyOf(step, "head");
    if (isGreen(run)) this.#trees.options.baseRuns.offer(this.#localKeyOf(key), run);
    await this.#share(step, key, run);
  }

  /** All that decides a side's layers, within one repository. */
  fingerprintOf(side: Side): string {
    const { rules, driver } = this.#trees.options;
    return digestOf([this.#trees.snapshot(side).commit.tree, rules, driver.toolchain]);
  }

  #resultKeyOf({ name, run, overlay }: Runnable, side: Side): string {
    return digestOf([this.fingerprintOf(side), name, run, overlay?.key]);
  }

  /** The mirror's folder stands for the tenant and the repository. */
  #localKeyOf(key: string): string {
    return `${key} ${this.#trees.options.repository.mirror.folder}`;
  }

  /** An overlay's log is never shown, so it stays out of the store. */
  async #share(step: Runnable, key: string, run: Run): Promise<void> {
    if (isGreen(run) && !step.overlay) await this.#trees.options.sharedControls?.offer(key, run);
  }

  async #keepIfNeeded(sandbox: Sandbox, step: Runnable, side: Side): Promise<void> {
    const { rules, repository } = this.#trees.options;
    const key = keyOf(side, [...(step.after ?? []), step]);
    const isNeeded = stepsOf(rules).some(({ needs }) => needs?.includes(step.name));
    if (isNeeded && !this.#layers.has(key))
      this.#layers.set(key, (await keepAsLayer(sandbox, repository.leases)).content);
  }
}

/** A failure on the base excuses the change, so it has to show at least twice. */
async function runControl({ retries = 0 }: Runnable, runOnBase: () => Promise<Run>): Promise<Run> {
  let run = await runOnBase();
  for (let retry = 0; retry < Math.max(1, retries); retry++) {
    if (isGreen(run) || (retry > 0 && run.ending !== "exited")) break;
    run = mergeRuns(run, await runOnBase());
  }
  return run;
}

function blocked(blockedBy: string, { log, durationMs }: Run): Run {
  return { ending: "blocked", blockedBy, exitCode: null, unexplained: true, log, durationMs };
}
