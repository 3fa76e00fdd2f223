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

  /** Has the change checked out and confirmed before anything runs. */
  static async prepare(options: WorkspaceOptions): Promise<Workspace> {
    const trees = new Trees(options);
    await trees.checkout("head");
    return new Workspace(trees);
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
    const rules = this.#trees.options.policy.bootstrap;
    if (!rules || (!fresh && this.#bootstraps.get(side)?.layer)) return undefined;
    const built = await bootstrapLayer(this.#trees, rules, side, fresh);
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
      await sandbox.dispose();
    }
  }

  /**
   * Runs a step under its `retries`. A run that met a limit is not repeated, since it is the dearest kind.
   * `isSettled` spares the retries of a red run that is good enough.
   */
  async runWithRetries(
    step: Runnable,
    request: RunRequest,
    isSettled?: (run: Run) => Promise<boolean> | boolean,
  ): Promise<Run> {
    let run = await this.run(step, request);
    for (let retry = 0; retry < (step.retries ?? 0); retry++) {
      if (isGreen(run) || hitLimit(run) || (await isSettled?.(run))) break;
      run = mergeRuns(run, await this.run(step, request));
    }
    return run;
  }

  /** The step on the base, from an earlier review unless `fresh`. A root commit has none. */
  async control(step: Runnable, label: string, fresh = false): Promise<Run | undefined> {
    const { base, baseRuns, signal, onCache } = this.#trees.options;
    if (!base) return undefined;
    const key = this.#resultKeyOf(step, "base");
    const known = this.#controls.get(key);
    if (known && !(fresh && known.cached)) return known;
    const run = await baseRuns.get(key, { fresh, signal }, () => this.#runControl(step, label));
    onCache?.("base_result", run.cached === true);
    this.#controls.set(key, run);
    return run;
  }

  /** Offers the change's green run as the control of later reviews, whose base has this tree once the change has landed. */
  keepAsControl(step: Runnable, run: Run): void {
    if (isGreen(run)) this.#trees.options.baseRuns.offer(this.#resultKeyOf(step, "head"), run);
  }

  /** The mirror's folder stands for the tenant and the repository. The rest also decides the tree's layers. */
  #resultKeyOf({ name, overlay }: Runnable, side: Side): string {
    const { repository, policy, driver } = this.#trees.options;
    const { tree } = this.#trees.snapshot(side).commit;
    return digestOf([repository.mirror.folder, tree, policy, driver.toolchain, name, overlay?.key]);
  }

  /** A failure on the base excuses the change, so it has to show at least twice. */
  async #runControl(step: Runnable, label: string): Promise<Run> {
    const request: RunRequest = { side: "base", label };
    let run = await this.run(step, request);
    for (let retry = 0; retry < Math.max(1, step.retries ?? 0); retry++) {
      if (isGreen(run) || (retry > 0 && run.ending !== "exited")) break;
      run = mergeRuns(run, await this.run(step, request));
    }
    return run;
  }

  async #keepIfNeeded(sandbox: Sandbox, step: Runnable, side: Side): Promise<void> {
    const { policy, repository } = this.#trees.options;
    const key = keyOf(side, [...(step.after ?? []), step]);
    const isNeeded = stepsOf(policy).some(({ needs }) => needs?.includes(step.name));
    if (isNeeded && !this.#layers.has(key))
      this.#layers.set(key, (await keepAsLayer(sandbox, repository.leases)).content);
  }
}

function blocked(blockedBy: string, { log, durationMs }: Run): Run {
  return { ending: "blocked", blockedBy, exitCode: null, unexplained: true, log, durationMs };
}
