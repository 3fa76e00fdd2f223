import { rmdirSync } from "node:fs";
import { type BootstrapPolicy, digestOf } from "@veto/core";
import { isBlob, leavesOf, type TreeEntry } from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { Execution, TreeSpec } from "@veto/sandbox";
import type { Side } from "@veto/suite";
import type { Entry } from "../cache/entry.ts";
import type { Snapshot } from "../repository/comparison.ts";
import type { Repository } from "../repository/repository.ts";
import type { Review } from "../review.ts";
import type { Runner } from "./runner.ts";
import { writeInto } from "./transplant.ts";

export type Prepared = { layer: Entry; cached: boolean } | { failure: Execution };

export interface BootstrapContext {
  review: Review;
  repository: Repository;
  runner: Runner;
  checkout(snapshot: Snapshot): Promise<TreeSpec>;
}

/**
 * Turns bootstrap into a layer of what it wrote. A layer's key covers everything that the command could see, so a
 * change can shape only layers that are found again by the very same inputs.
 */
export class Bootstrapper {
  readonly rules: BootstrapPolicy;
  readonly #context: BootstrapContext;
  readonly #layers = new Map<string, Entry>();
  readonly #inputs = new Map<Snapshot, TreeEntry[]>();

  constructor(rules: BootstrapPolicy, context: BootstrapContext) {
    this.rules = rules;
    this.#context = context;
  }

  keyOf(snapshot: Snapshot): string {
    const { sandbox, limits } = this.#context.runner;
    // Without `inputs`, the command can read the commit's history too.
    const sees = this.#inputsOf(snapshot)?.map(({ key, mode, hash }) => [key, mode, hash]) ?? snapshot.commit.hash;
    return digestOf({ rules: this.rules, limits, toolchain: sandbox.toolchain, sees }).slice("sha256:".length);
  }

  /** The snapshot's layer, from the cache if it is there. Reviews that need the same one wait for a single build. */
  async prepare(snapshot: Snapshot, side: Side): Promise<Prepared> {
    const { review, repository } = this.#context;
    const key = this.keyOf(snapshot);
    const held = this.#layers.get(key);
    if (held) return { layer: held, cached: true };
    const lookUp = (): Prepared | undefined => {
      const layer = repository.holdings.find(`layers/${key}`);
      if (layer) this.#layers.set(key, layer);
      return layer && { layer, cached: true };
    };
    const prepared =
      lookUp() ??
      (await repository.holdings.exclusively(key, async () => lookUp() ?? this.prepareAfresh(snapshot, side)));
    review.worker.options.onCache?.("layer", "layer" in prepared && prepared.cached);
    return prepared;
  }

  /** Runs the command, whatever the cache holds. A failure is never cached. */
  async prepareAfresh(snapshot: Snapshot, side: Side): Promise<Prepared> {
    const { review, repository, runner } = this.#context;
    const { run, network, timeout_s } = this.rules;
    const inputs = this.#inputsOf(snapshot);
    // Inputs go into a plain folder. In an overlay, some kernels mark each new folder as hiding what lies below it,
    // and the layer will lie over a tree that bootstrap has not seen.
    const workspace = await runner.sandbox.open(inputs ? { layers: [] } : await this.#context.checkout(snapshot));
    try {
      await writeInto(workspace, repository.mirror, inputs ?? []);
      const command = { run, network, timeoutMs: timeout_s * 1000 };
      const execution = await runner.run(workspace, { step: "bootstrap", side }, command);
      await review.attach(side === "head" ? "bootstrap_log" : "base_bootstrap_log", execution.log);
      if (execution.ending !== "exited" || execution.exitCode !== 0) return { failure: execution };
      // The layer goes over other commits, whose .git it must not cover.
      if (inputs) await workspace.remove(".git");
      const layer = repository.holdings.draft();
      rmdirSync(layer.content);
      await workspace.keep(layer.content);
      await layer.seal();
      const key = this.keyOf(snapshot);
      repository.holdings.publish(layer, `layers/${key}`);
      this.#layers.set(key, layer);
      return { layer, cached: false };
    } finally {
      await workspace.dispose();
    }
  }

  #inputsOf(snapshot: Snapshot): TreeEntry[] | undefined {
    if (!this.rules.inputs) return undefined;
    const isInput = matcherOf(this.rules.inputs);
    const inputs =
      this.#inputs.get(snapshot) ?? leavesOf(snapshot.tree).filter((entry) => isBlob(entry) && isInput(entry.path));
    this.#inputs.set(snapshot, inputs);
    return inputs;
  }
}
