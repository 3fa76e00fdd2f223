import { randomUUID } from "node:crypto";
import { digestOf, type Secret, stepsOf } from "@veto/core";
import type { Sandbox } from "@veto/sandbox";
import { type Built, bootstrapLayer, keyByInputs } from "./bootstrap.ts";
import { inputsOf } from "./bootstrap-inputs.ts";
import type { Listing } from "./changes.ts";
import { CompilerCaches, fillInCache, type Warmth } from "./compiler-caches.ts";
import { applyEdits, type Edits } from "./edits.ts";
import { keepAsLayer } from "./layers.ts";
import { listOutputs } from "./outputs.ts";
import { blocked, isGreen, type Outputs, type Run, type Runnable, type RunRequest, type Side } from "./run.ts";
import { Trees, type WorkspaceOptions } from "./trees.ts";

const keyOf = (side: Side, steps: readonly Runnable[]): string => [side, ...steps.map(({ name }) => name)].join(" ");

/** Runs one review's steps. Each run gets a fresh tree, with what bootstrap and the steps that it needs wrote. */
export class Workspace {
  readonly #trees: Trees;
  readonly #caches: CompilerCaches;
  readonly #bootstraps = new Map<Side, Built>();
  /** What the last of some steps wrote, when they ran in that order. */
  readonly #layers = new Map<string, string>();
  /** By edits, and then by the steps that ran on them: what those wrote, or the run that they blocked. */
  readonly #sharedBuilds = new WeakMap<Edits, Map<string, string | Run>>();

  /** Has the change checked out and confirmed before `work` runs anything, and lets out nothing that a lost cache could have caused. */
  static async with<Result>(
    options: WorkspaceOptions,
    work: (workspace: Workspace) => Promise<Result>,
  ): Promise<Result> {
    const trees = new Trees(options);
    await trees.checkout("head");
    return work(new Workspace(trees)).finally(() => trees.confirmEditedRuns());
  }

  private constructor(trees: Trees) {
    this.#trees = trees;
    this.#caches = new CompilerCaches(trees);
  }

  /** False under --unsafe-no-sandbox. */
  get isSandboxed(): boolean {
    return this.#trees.options.driver.kind !== "none";
  }

  get options(): Pick<WorkspaceOptions, "rules" | "base" | "head" | "repository"> {
    return this.#trees.options;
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
    const { signal, driver } = this.#trees.options;
    signal?.throwIfAborted();
    const { layers, mounts } = await this.#trees.checkout(side);
    const bootstrap = request.rebuild ? undefined : await this.bootstrap(side);
    if (bootstrap && !isGreen(bootstrap)) return blocked("bootstrap", bootstrap);
    const install = request.rebuild ? undefined : this.#bootstraps.get(side)?.layer;

    const edits = new Map([...(step.overlay?.edits ?? []), ...(request.edits ?? [])]);
    const needed = step.after ?? [];
    const again = this.#toRunAgain(needed, edits, request);
    const warmths: Warmth[] = [];
    for (const each of [...again, step]) warmths.push(...[(await this.#caches.find(each, side)) ?? []].flat());
    const stack = [...layers, ...warmths.map(({ touched }) => touched), ...(install ? [install.content] : [])];
    stack.push(...warmths.map(({ cache }) => cache.content));
    for (const [index, need] of needed.entries()) {
      if (again.includes(need)) continue;
      const key = keyOf(side, needed.slice(0, index + 1));
      if (!this.#layers.has(key)) {
        const run = await this.run({ ...need, after: needed.slice(0, index) }, { side });
        if (!this.#layers.has(key)) return blocked(need.name, run);
      }
      stack.push(this.#layers.get(key) ?? "");
    }
    const open = (): Promise<Sandbox> => driver.open({ layers: stack, mounts });
    const shared = request.sharesBuilds && again.length > 0 && (await this.#buildOnce(open, again, request, edits));
    if (typeof shared === "object") return shared;
    if (shared) stack.push(shared);
    return this.#trees.inSandbox(open, (sandbox) =>
      this.#runIn(sandbox, step, { ...request, edits }, { again: shared ? [] : again, warmths }),
    );
  }

  /** Lets what an earlier run of a step wrote stand for it on this side, if this worker still has that. */
  adoptOutputs(side: Side, step: Runnable, { name }: Outputs): void {
    const key = keyOf(side, [...(step.after ?? []), step]);
    const layer = this.#layers.has(key) ? undefined : this.#trees.options.repository.leases.find(`outputs/${name}`);
    if (layer) this.#layers.set(key, layer.content);
  }

  /** All that decides a side's layers, within one repository. */
  fingerprintOf(side: Side): string {
    const { rules, driver } = this.#trees.options;
    return digestOf([this.#trees.snapshot(side).commit.tree, rules, driver.toolchain]);
  }

  /** Stands for all that a side's commands see besides the tree's files and .git. A run, if its install fails. */
  async surroundings(side: Side): Promise<string | Run> {
    const { rules, driver } = this.#trees.options;
    let install = rules.bootstrap && (await keyByInputs(this.#trees, rules.bootstrap, side));
    if (rules.bootstrap && install === undefined) {
      const run = await this.bootstrap(side);
      if (run && !isGreen(run)) return blocked("bootstrap", run);
      install = this.#bootstraps.get(side)?.key;
    }
    return digestOf([driver.toolchain, install, rules.limits, rules.submodules, rules.lfs]);
  }

  /** Once a side is installed: the files that its commands depend on through that, and that `surroundings` leaves out. */
  readThroughInstall(side: Side): readonly string[] {
    return this.#bootstraps.get(side)?.versioned ?? [];
  }

  /** The trees of the base and of its latest ancestors, the nearest first. */
  lineage(): Promise<string[]> {
    return this.#trees.lineage();
  }

  gitListing(side: Side): Promise<Listing> {
    return this.#trees.gitListing(side);
  }

  /** What a step made of the unedited tree is of no use for an edited one, unless the request knows better. */
  #toRunAgain(needed: Runnable[], edits: Edits, { rebuild, unaffected = [] }: RunRequest): Runnable[] {
    const { bootstrap, env } = this.#trees.options.rules;
    if (rebuild) return [...(bootstrap ? [{ ...bootstrap, name: "bootstrap", env }] : []), ...needed];
    return edits.size > 0 ? needed.filter(({ name }) => !unaffected.includes(name)) : [];
  }

  async #buildOnce(
    open: () => Promise<Sandbox>,
    steps: Runnable[],
    { side, edits: asked }: RunRequest,
    edits: Edits,
  ): Promise<string | Run> {
    const builds = this.#sharedBuilds.get(asked ?? edits) ?? new Map<string, string | Run>();
    this.#sharedBuilds.set(asked ?? edits, builds);
    const key = keyOf(side, steps);
    const known = builds.get(key);
    if (known) return known;
    const run = await this.#trees.inSandbox(open, async (sandbox) => {
      const last = await this.#editAndBuild(sandbox, side, edits, steps);
      if (!last) throw new Error("a shared build has no step");
      if (!last.unexplained) builds.set(key, (await keepAsLayer(sandbox, this.options.repository.leases)).content);
      return last;
    });
    const built = builds.get(key) ?? run;
    builds.set(key, built);
    return built;
  }

  /** Gives the run of the last of the steps, or a blocked one if any fails. */
  async #editAndBuild(sandbox: Sandbox, side: Side, edits: Edits, steps: Runnable[]): Promise<Run | undefined> {
    const { repository } = this.#trees.options;
    await applyEdits(sandbox, repository, this.#trees.snapshot(side).tree, await this.#trees.contents.fillIn(edits));
    let run: Run | undefined;
    for (const need of steps) {
      run = await this.#trees.execute(sandbox, need, { side, onEditedTree: true });
      if (run.unexplained) return blocked(need.name, run);
    }
    return run;
  }

  async #runIn(
    sandbox: Sandbox,
    step: Runnable,
    request: RunRequest & { edits: Edits },
    { again, warmths }: { again: Runnable[]; warmths: Warmth[] },
  ): Promise<Run> {
    const { side, edits, scratch = new Map<string, Uint8Array>(), without = [] } = request;
    const build = await this.#editAndBuild(sandbox, side, edits, again);
    if (build?.unexplained) return build;
    for (const path of without) await sandbox.remove(path);
    for (const [path, bytes] of scratch) await sandbox.write(path, { bytes, executable: false });
    const onEditedTree = edits.size + scratch.size > 0 || request.rebuild === true;
    const command = request.rewrite?.(step.run) ?? step.run;
    const run = await this.#trees.execute(sandbox, { ...step, run: command }, { ...request, onEditedTree });
    if (onEditedTree || without.length > 0 || run.unexplained) return run;
    return { ...run, outputs: await this.#keepIfNeeded(sandbox, step, request, { run, warmths }) };
  }

  async #keepIfNeeded(
    sandbox: Sandbox,
    step: Runnable,
    { side, watch }: RunRequest,
    { run, warmths }: { run: Run; warmths: Warmth[] },
  ): Promise<Outputs | undefined> {
    const { rules, repository } = this.#trees.options;
    const steps = stepsOf(rules);
    if (!steps.some((own) => own.name === step.name && own.run === step.run)) return undefined;
    const key = keyOf(side, [...(step.after ?? []), step]);
    const isNeeded = steps.some(({ needs }) => needs?.includes(step.name)) && (watch || !this.#layers.has(key));
    if (!isNeeded && !this.#caches.wereWritten(step, run)) return undefined;
    const layer = await keepAsLayer(sandbox, repository.leases, async (folder) => {
      for (const warmth of warmths) await fillInCache(warmth, folder);
    });
    const listing = watch && (await listOutputs(layer.content));
    if (listing) await this.#caches.keep(step, side, layer, listing);
    if (!isNeeded) return undefined;
    const outputs = listing ? { name: randomUUID(), listing } : undefined;
    if (outputs) repository.leases.publish(layer, `outputs/${outputs.name}`);
    this.#layers.set(key, layer.content);
    return outputs;
  }
}
