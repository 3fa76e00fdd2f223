import { digestOf, type Secret, stepsOf } from "@veto/core";
import type { Sandbox } from "@veto/sandbox";
import { type Built, bootstrapLayer, keepAsLayer } from "./bootstrap.ts";
import { inputsOf } from "./bootstrap-inputs.ts";
import { applyEdits } from "./edits.ts";
import { isGreen, type Run, type Runnable, type RunRequest, type Side } from "./run.ts";
import { Trees, type WorkspaceOptions } from "./trees.ts";

const keyOf = (side: Side, steps: readonly Runnable[]): string => [side, ...steps.map(({ name }) => name)].join(" ");

/** Runs one review's steps. Each run gets a fresh tree, with what bootstrap and the steps that it needs wrote. */
export class Workspace {
  readonly #trees: Trees;
  readonly #bootstraps = new Map<Side, Built>();
  /** What the last of some steps wrote, when they ran in that order. */
  readonly #layers = new Map<string, string>();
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
  async bootstrap(side: Side, { fresh = false } = {}): Promise<Run | undefined> {
    const bootstrap = this.#trees.options.rules.bootstrap;
    if (!bootstrap || (!fresh && this.#bootstraps.get(side)?.layer)) return undefined;
    const built = await bootstrapLayer(this.#trees, bootstrap, side, fresh);
    this.#bootstraps.set(side, built);
    return built.run;
  }

  /** Runs a step once. It neither retries nor blames. */
  async run(step: Runnable, request: RunRequest): Promise<Run> {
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

  /** All that decides a side's layers, within one repository. */
  fingerprintOf(side: Side): string {
    const { rules, driver } = this.#trees.options;
    return digestOf([this.#trees.snapshot(side).commit.tree, rules, driver.toolchain]);
  }

  async #keepIfNeeded(sandbox: Sandbox, step: Runnable, side: Side): Promise<void> {
    const { rules, repository } = this.#trees.options;
    const key = keyOf(side, [...(step.after ?? []), step]);
    const isNeeded = stepsOf(rules).some(({ needs }) => needs?.includes(step.name));
    if (isNeeded && !this.#layers.has(key))
      this.#layers.set(key, (await keepAsLayer(sandbox, repository.leases)).content);
  }
}

function blocked(blockedBy: string, { log, durationMs, serviceFailure, serviceLogs }: Run): Run {
  const cause = { blockedBy, serviceFailure, ...(serviceLogs && { serviceLogs }) };
  return { ending: "blocked", exitCode: null, unexplained: true, log, durationMs, ...cause };
}
