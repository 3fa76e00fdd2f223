import { rmdirSync } from "node:fs";
import { type BootstrapPolicy, digestOf, named } from "@veto/core";
import { eraseSecrets, type Sandbox } from "@veto/sandbox";
import { inputsOf } from "./bootstrap-inputs.ts";
import type { Entry } from "./cache/entry.ts";
import type { Leases } from "./cache/leases.ts";
import { isGreen, type Run, type Side } from "./run.ts";
import type { Trees } from "./trees.ts";

/** What a command wrote, to lay over a tree. `run` is absent if it came from the cache, and `layer` if the run failed. */
export type Built = { layer: Entry; run?: Run } | { layer?: undefined; run: Run };

/**
 * Turns bootstrap into a layer of what it wrote. A layer's key covers everything that the command could see, so a
 * change can shape only layers that are found again by the very same inputs. A failure is never cached.
 */
export async function bootstrapLayer(
  trees: Trees,
  bootstrap: BootstrapPolicy,
  side: Side,
  fresh: boolean,
): Promise<Built> {
  const { repository, driver, rules, onCache } = trees.options;
  const { leases } = repository;
  const inputs = await inputsOf(trees, side);
  // Without `inputs`, the command can read the commit's history too.
  const sees = inputs?.files ?? [trees.snapshot(side).commit.hash, rules.submodules, rules.lfs];
  const secrets = Object.fromEntries(trees.secrets.map(({ name, value }) => [name, value]));
  const versions = trees.secrets.map(({ version }) => version);
  const { limits, env } = rules;
  const key = digestOf({ bootstrap, env, limits, toolchain: driver.toolchain, sees, versions }).slice("sha256:".length);

  const build = async (): Promise<Built> => {
    // Inputs go into a plain folder. In an overlay, some kernels mark each new folder as hiding what lies below it,
    // and the layer will lie over a tree that bootstrap has not seen.
    const sandbox = await driver.open(inputs ? { layers: [] } : await trees.checkout(side));
    try {
      await inputs?.writeTo(sandbox);
      const run = await trees.execute(
        sandbox,
        { ...bootstrap, name: "bootstrap", env, secretValues: secrets },
        { side },
      );
      if (!isGreen(run)) return { run };
      // The layer goes over other commits, whose .git it must not cover.
      if (inputs) await sandbox.remove(".git");
      const layer = await keepAsLayer(sandbox, leases, (folder) => withoutSecrets(folder, secrets, run));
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

/** Ends the sandbox. `finish` may alter the layer before it is declared final. */
export async function keepAsLayer(
  sandbox: Sandbox,
  leases: Leases,
  finish?: (folder: string) => Promise<void>,
): Promise<Entry> {
  const layer = leases.draft();
  rmdirSync(layer.content);
  await sandbox.keep(layer.content);
  await finish?.(layer.content);
  await layer.stamp();
  return layer;
}

/** The tests see the layer, and the cache keeps it. The log names the files, since one of them may now be broken. */
async function withoutSecrets(folder: string, secrets: Record<string, string>, run: Run): Promise<void> {
  const values = Object.values(secrets);
  const altered = values.length > 0 ? await eraseSecrets(folder, values) : [];
  if (altered.length === 0) return;
  run.log = Buffer.concat([run.log, Buffer.from(`\n[veto] A secret was overwritten in ${named(altered)}.\n`)]);
}
