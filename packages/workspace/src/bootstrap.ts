import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type BootstrapPolicy, digestOf, named } from "@veto/core";
import { readTree } from "@veto/git";
import { eraseSecrets, type Sandbox } from "@veto/sandbox";
import { z } from "zod";
import { type Inputs, inputsOf } from "./bootstrap-inputs.ts";
import { Entry } from "./cache/entry.ts";
import { Changes, type Listing } from "./changes.ts";
import { keepAsLayer } from "./layers.ts";
import { readsOfProcesses, readsSchema, toJson } from "./reads.ts";
import { BASE_REF } from "./refs.ts";
import { isGreen, type Run, type Side } from "./run.ts";
import type { Trees } from "./trees.ts";

/** What a command wrote, to lay over a tree. `run` is absent if it came from the cache, and `layer` if the run failed. */
export type Built = (Kept & { run?: Run }) | (Partial<Record<keyof Kept, undefined>> & { run: Run });

interface Kept {
  layer: Entry;
  key: string;
  /** The files whose versions it may depend on, although `keyByInputs` leaves those out. */
  versioned: string[];
}

const KIND = "layers";
const NOTE_FILE = "install.json";
const OTHERS_TRIED = 4;

/** What is kept beside a layer. */
const noteSchema = z.object({
  key: z.string(),
  hosts: z.array(z.string()),
  /** What an install that saw the whole tree has read, and where. */
  saw: z.object({ tree: z.string(), git: z.array(z.tuple([z.string(), z.string()])), reads: readsSchema }).optional(),
});
type Note = z.output<typeof noteSchema>;

const shortDigest = (value: unknown): string => digestOf(value).slice(-40);

/**
 * Turns bootstrap into a layer of what it wrote. A layer is found again only by a tree in which all that the command
 * could see, or was seen to read, is the same. So no change can shape a layer for another. A failure is never cached.
 */
export async function bootstrapLayer(
  trees: Trees,
  bootstrap: BootstrapPolicy,
  side: Side,
  fresh: boolean,
): Promise<Built> {
  const { repository, onCache, onHosts } = trees.options;
  const install = new Install(trees, bootstrap, side, await inputsOf(trees, side));
  if (fresh) return install.build();
  const name = `${KIND}/${await install.exactKey()}`;
  const found = (await install.findLike()) ?? (await repository.leases.findOrMake(name, () => install.build()));
  onCache?.("layer", found instanceof Entry);
  if (!(found instanceof Entry)) return found;
  const note = await readNote(found);
  onHosts(note?.hosts ?? []);
  return install.describe(found, note?.key ?? name);
}

/** What stands for a side's install without building it, apart from its `versioned` files. Undefined if it has no `inputs`. */
export async function keyByInputs(trees: Trees, bootstrap: BootstrapPolicy, side: Side): Promise<string | undefined> {
  const inputs = await inputsOf(trees, side);
  return inputs && new Install(trees, bootstrap, side, inputs).keyOfAnyVersion(inputs);
}

/** The policy's bootstrap on one side. */
class Install {
  /** Stands for all that decides the install besides the tree. Each of its layers has a name that starts so. */
  readonly #recipe: string;

  constructor(
    private readonly trees: Trees,
    private readonly bootstrap: BootstrapPolicy,
    private readonly side: Side,
    private readonly inputs: Inputs | undefined,
  ) {
    const { rules, driver } = trees.options;
    const { env, limits, submodules, lfs } = rules;
    const versions = trees.secrets.map(({ version }) => version);
    this.#recipe = shortDigest({ bootstrap, env, limits, submodules, lfs, toolchain: driver.toolchain, versions });
  }

  /** Without `inputs`, the command can read the commit's history and tags too. */
  async exactKey(): Promise<string> {
    const sees = this.inputs?.files ?? [...(await this.#gitListing())];
    return this.#recipe + shortDigest(sees);
  }

  /** A layer that was built from other files, which differ in nothing that it depends on. */
  async findLike(): Promise<Entry | undefined> {
    const { repository, rules } = this.trees.options;
    const { leases, mirror } = repository;
    if (this.inputs) return leases.find(`${KIND}/${this.keyOfAnyVersion(this.inputs)}`);
    const { tree } = this.trees.snapshot(this.side);
    const names = rules.reuse ? leases.recentlyUsed(KIND).filter((name) => name.startsWith(this.#recipe)) : [];
    for (const name of names.slice(0, OTHERS_TRIED)) {
      const layer = leases.find(`${KIND}/${name}`);
      const saw = layer && (await readNote(layer))?.saw;
      // A layer can outlive the mirror that held its tree.
      const seen = saw && (await readTree(mirror, saw.tree, tree).catch(() => undefined));
      if (!saw || !seen) continue;
      const changes = new Changes().addTrees(seen, tree).addListings(new Map(saw.git), await this.#gitListing());
      if (!changes.affects(saw.reads)) return layer;
    }
    return undefined;
  }

  build(): Promise<Built> {
    const { trees, inputs, side } = this;
    // Inputs go into a plain folder. In an overlay, some kernels mark each new folder as hiding what lies below it,
    // and the layer will lie over a tree that bootstrap has not seen.
    const open = async (): Promise<Sandbox> =>
      trees.options.driver.open(inputs ? { layers: [] } : await trees.checkout(side));
    let kept: Kept | undefined;
    const work = async (sandbox: Sandbox): Promise<Run> => {
      await inputs?.writeTo(sandbox);
      const secretValues = Object.fromEntries(trees.secrets.map(({ name, value }) => [name, value]));
      const step = { ...this.bootstrap, name: "bootstrap", env: trees.options.rules.env, secretValues };
      // A trace holds the arguments of programs, and lies on the disk.
      const watch = !inputs && trees.options.rules.reuse && trees.secrets.length === 0;
      const run = await trees.execute(sandbox, step, { side, watch });
      if (isGreen(run)) kept = await this.#keep(sandbox, run);
      return run;
    };
    return trees.inSandbox(open, work).then((run) => (kept ? { ...kept, run } : { run }));
  }

  async #keep(sandbox: Sandbox, run: Run): Promise<Kept> {
    const { trees, inputs } = this;
    const { leases } = trees.options.repository;
    // The layer goes over other commits, whose .git it must not cover.
    if (inputs) await sandbox.remove(".git");
    let suitsAnyVersion = false;
    const layer = await keepAsLayer(sandbox, leases, async (folder) => {
      await this.#eraseSecrets(folder, run);
      suitsAnyVersion = (await inputs?.removeVersions(folder)) === true;
    });
    const key = inputs && suitsAnyVersion ? this.keyOfAnyVersion(inputs) : await this.exactKey();
    const saw = run.trace && {
      tree: trees.snapshot(this.side).tree.hash,
      git: await this.#gitListing(),
      reads: readsOfProcesses(run.trace.processes),
    };
    await writeFile(join(layer.path, NOTE_FILE), toJson({ key, hosts: run.hosts?.reached ?? [], saw }));
    leases.publish(layer, `${KIND}/${key}`);
    return this.describe(layer, key);
  }

  describe(layer: Entry, key: string): Kept {
    const { inputs } = this;
    return { layer, key, versioned: inputs && key !== this.keyOfAnyVersion(inputs) ? inputs.versioned : [] };
  }

  keyOfAnyVersion({ filesOfAnyVersion }: Inputs): string {
    return this.#recipe + shortDigest(filesOfAnyVersion);
  }

  /** An install is not told of the base, so that changes with other bases can share it. */
  async #gitListing(): Promise<Listing> {
    return new Map([...(await this.trees.gitListing(this.side))].filter(([path]) => !path.endsWith(BASE_REF)));
  }

  /** The tests see the layer, and the cache keeps it. The log names the files, since one of them may now be broken. */
  async #eraseSecrets(folder: string, run: Run): Promise<void> {
    const values = this.trees.secrets.map(({ value }) => value);
    const altered = values.length > 0 ? await eraseSecrets(folder, values) : [];
    if (altered.length === 0) return;
    run.log = Buffer.concat([run.log, Buffer.from(`\n[veto] A secret was overwritten in ${named(altered)}.\n`)]);
  }
}

function readNote(layer: Entry): Promise<Note | undefined> {
  return readFile(join(layer.path, NOTE_FILE), "utf8")
    .then((text) => noteSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
}
