import { rmdirSync } from "node:fs";
import { type BootstrapPolicy, digestOf } from "@veto/core";
import { isBlob, leavesOf, type TreeEntry } from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { Sandbox } from "@veto/sandbox";
import type { Entry } from "./cache/entry.ts";
import type { Leases } from "./cache/leases.ts";
import { applyEdits } from "./edits.ts";
import type { Snapshot } from "./repository.ts";
import { isGreen, type Run, type Side } from "./run.ts";
import type { Trees } from "./trees.ts";

/** What a command wrote, to lay over a tree. `run` is absent if it came from the cache, and `layer` if the run failed. */
export type Built = { layer: Entry; run?: Run } | { layer?: undefined; run: Run };

/**
 * Turns bootstrap into a layer of what it wrote. A layer's key covers everything that the command could see, so a
 * change can shape only layers that are found again by the very same inputs. A failure is never cached.
 */
export async function bootstrapLayer(trees: Trees, rules: BootstrapPolicy, side: Side, fresh: boolean): Promise<Built> {
  const { repository, driver, policy, onCache } = trees.options;
  const { leases, mirror } = repository;
  const inputs = inputsOf(rules, trees.snapshot(side));
  // Without `inputs`, the command can read the commit's history too.
  const sees = inputs?.map(({ key, mode, hash }) => [key, mode, hash]) ?? trees.snapshot(side).commit.hash;
  const { limits, env } = policy;
  const key = digestOf({ rules, env, limits, toolchain: driver.toolchain, sees }).slice("sha256:".length);

  const build = async (): Promise<Built> => {
    // Inputs go into a plain folder. In an overlay, some kernels mark each new folder as hiding what lies below it,
    // and the layer will lie over a tree that bootstrap has not seen.
    const sandbox = await driver.open(inputs ? { layers: [] } : await trees.checkout(side));
    try {
      await applyEdits(sandbox, mirror, new Map(inputs?.map((entry) => [entry.path, entry])));
      const run = await trees.execute(sandbox, { ...rules, name: "bootstrap", env }, { side });
      if (!isGreen(run)) return { run };
      // The layer goes over other commits, whose .git it must not cover.
      if (inputs) await sandbox.remove(".git");
      const layer = await keepAsLayer(sandbox, leases);
      leases.publish(layer, `layers/${key}`);
      return { layer, run };
    } finally {
      await sandbox.dispose();
    }
  };
  if (fresh) return build();
  const find = (): Built | undefined => {
    const layer = leases.find(`layers/${key}`);
    return layer && { layer };
  };
  // Reviews that need the same layer wait for a single build.
  const built = find() ?? (await leases.exclusively(key, async () => find() ?? build()));
  onCache?.("layer", !built.run);
  return built;
}

/** Ends the sandbox. */
export async function keepAsLayer(sandbox: Sandbox, leases: Leases): Promise<Entry> {
  const layer = leases.draft();
  rmdirSync(layer.content);
  await sandbox.keep(layer.content);
  await layer.stamp();
  return layer;
}

function inputsOf({ inputs }: BootstrapPolicy, { tree }: Snapshot): TreeEntry[] | undefined {
  const isInput = inputs && matcherOf(inputs);
  return isInput && leavesOf(tree).filter((entry) => isBlob(entry) && isInput(entry.path));
}
