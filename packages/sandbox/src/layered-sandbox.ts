import { chmodSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { DEFAULT_POLICY } from "@veto/core";
import type { Command, Execution, Loopback, Sandbox, TreeSpec } from "./contract.ts";
import { asFault, unavailable } from "./fault.ts";
import { orUndefined } from "./if-present.ts";
import { runOnline } from "./network/online.ts";
import { execute, type Machine } from "./process/execute.ts";
import { giveEntry, giveLayer, giveSmallTree, giveTree, needsOtherUser } from "./process/other-user.ts";
import { type Lease, leaseFolder } from "./scratch.ts";
import { system } from "./system.ts";
import { copyLayers, reduceToChanges } from "./tree/copy.ts";
import { type Entry, findFiles, holds, locateFile, namesOf, removeEntry, writeEntry } from "./tree/files.ts";
import { Overlay } from "./tree/overlay.ts";
import { removeTree } from "./tree/remove.ts";
import type { Placement } from "./view/bwrap-arguments.ts";
import { makeVolumes } from "./view/image-root.ts";
import { TREE } from "./view/layout.ts";
import { makePrivateFolders } from "./view/private-folders.ts";

export const NOTHING: Command = { run: ":", timeoutMs: 60_000, limits: DEFAULT_POLICY.limits };

/** `like` is the writable folder of another sandbox on the same layers, to start from. */
export function openLayeredSandbox(machine: Machine, scratch: string, spec: TreeSpec, like?: string): Promise<Sandbox> {
  return asFault("prepare a tree", async () => {
    if (spec.image && !machine.bwrap) throw unavailable("an image cannot be used with --unsafe-no-sandbox");
    const lease = leaseFolder(scratch);
    try {
      return await new LayeredSandbox(machine, lease, spec).fill(like);
    } catch (error) {
      await lease.release();
      throw error;
    }
  });
}

class LayeredSandbox implements Sandbox {
  readonly root: string;
  readonly #machine: Machine;
  readonly #lease: Lease;
  readonly #layers: string[];
  readonly #layerInodes: number[];
  readonly #surroundings: Pick<Placement, "mounts" | "alias" | "image">;
  readonly #tree: string;
  readonly #hasOtherUser: boolean;
  readonly #overlay: Overlay | undefined;
  readonly #disposal = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #tidying = Promise.resolve();

  constructor(machine: Machine, lease: Lease, { layers, mounts = [], alias, image }: TreeSpec) {
    this.#machine = machine;
    this.#lease = lease;
    this.#hasOtherUser = machine.bwrap?.otherUser !== undefined;
    // The kernel refuses a layer that is there twice. Only its upper place counts.
    this.#layers = layers.map((layer) => resolve(layer)).filter((layer, at, all) => all.lastIndexOf(layer) === at);
    this.#layerInodes = this.#layers.map((layer) => statSync(layer).ino);
    this.#surroundings = { mounts, alias, image };
    this.#tree = join(lease.folder, "tree");
    this.root = machine.bwrap ? TREE : join(realpathSync(lease.folder), "tree");
    const isOverlay = machine.bwrap?.overlays && layers.length > 0;
    this.#overlay = isOverlay ? new Overlay(this.#layers, join(lease.folder, "work")) : undefined;
  }

  async fill(like: string | undefined): Promise<this> {
    mkdirSync(this.#tree);
    if (this.#hasOtherUser) await this.#giveSurroundings();
    if (this.#overlay) mkdirSync(this.#overlay.work);
    // With -a, cp keeps the marks by which an overlay hides what lies below.
    if (like) await system("cp", "-a", `${like}/.`, this.#tree);
    else if (!this.#overlay) await copyLayers(this.#layers, this.#tree);
    // Without a sandbox, root's commands are root, and git refuses a tree that is another user's.
    if (!this.#machine.bwrap && needsOtherUser()) await giveTree(this.#tree, 0);
    this.#assertLayersExist();
    return this;
  }

  run(command: Command): Promise<Execution> {
    return this.#inTurn("run a command", () => this.#run(command), command.signal);
  }

  find(pattern: string): Promise<string[]> {
    return this.#inTurn(`look for ${pattern}`, async () => {
      if (await this.#noLayer(async (layer) => (await findFiles(layer, pattern)).length > 0)) return [];
      return findFiles(await this.#merged(), pattern);
    });
  }

  locate(path: string): Promise<string | undefined> {
    return this.#inTurn(`read ${path}`, async () =>
      (await this.#noLayer((layer) => holds(layer, path))) ? undefined : locateFile(await this.#merged(), path),
    );
  }

  write(path: string, entry: Entry): Promise<void> {
    return this.#inTurn(`write ${path}`, async () => {
      const root = await this.#merged();
      await writeEntry(root, path, entry);
      this.#giveWritten(root, path);
    });
  }

  remove(path: string): Promise<void> {
    return this.#inTurn(`remove ${path}`, async () => {
      if (await this.#noLayer((layer) => holds(layer, path))) return;
      await removeEntry(await this.#merged(), path);
    });
  }

  fork(image = this.#surroundings.image): Promise<Sandbox> {
    const spec = { ...this.#surroundings, layers: this.#layers, image };
    return this.#inTurn("copy a tree", () =>
      openLayeredSandbox(this.#machine, dirname(this.#lease.folder), spec, this.#tree),
    );
  }

  keep(folder: string): Promise<void> {
    return this.#inTurn("keep a tree", async () => {
      await this.#overlay?.release();
      // Whoever copies, measures or removes the layer must be able to, and nobody gains rights by running from it.
      await system("chmod", "-R", "u+rwX,ug-s", this.#tree);
      if (!this.#overlay) await reduceToChanges(this.#tree, this.#layers);
      await mkdir(dirname(folder), { recursive: true });
      await rename(this.#tree, folder);
    }).finally(() => this.dispose());
  }

  dispose(): Promise<void> {
    if (!this.#disposal.signal.aborted) {
      this.#disposal.abort(unavailable("the sandbox has been disposed of"));
      this.#queue = this.#queue.then(async () => {
        await this.#tidying;
        this.#overlay?.unlockWork();
        // What cannot be removed is swept once this process has ended. It is no reason to lose a result.
        await this.#lease.release().catch(() => {});
        this.#overlay?.releaseLater();
      });
    }
    return this.#queue.then(() => {});
  }

  /** One thing at a time, so that no command can swap a folder for a link while the host is inside it. */
  #inTurn<T>(doing: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const result = this.#queue.then(() => {
      this.#disposal.signal.throwIfAborted();
      return asFault(doing, work, signal);
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async #run(command: Command): Promise<Execution> {
    command.signal?.throwIfAborted();
    await Promise.all([this.#tidying, this.#overlay?.release()]);
    chmodSync(this.#tree, 0o755);
    const { host, bwrap } = this.#machine;
    const network = command.network === true;
    const { image } = this.#surroundings;
    const view = (image ? host.inImage : host)[network ? "online" : "offline"];
    const privateFolders = makePrivateFolders(this.#lease.folder, view, host);
    const signal = AbortSignal.any([this.#disposal.signal, ...(command.signal ? [command.signal] : [])]);
    const tracing = command.watch ? await this.#machine.tracer?.(this.#lease.folder) : undefined;
    try {
      const placement = {
        ...this.#surroundings,
        ...{ tree: this.#tree, overlay: this.#overlay, view, privateFolders },
        volumes: image ? makeVolumes(image, privateFolders) : [],
        sharesNetwork: network || command.loopback !== undefined,
        tracer: tracing?.words,
      };
      if (this.#hasOtherUser) {
        giveEntry(this.#tree);
        giveSmallTree(privateFolders);
      }
      const runOn = (loopback: Loopback | undefined): Promise<Execution> =>
        execute(this.#machine, placement, { ...command, loopback, signal }, (pid) => this.#overlay?.hold(pid));
      const execution = await (network && bwrap ? runOnline(this.#machine, runOn) : runOn(command.loopback));
      if (this.#overlay) this.#assertLayersExist();
      const trace = execution.ending === "exited" ? await tracing?.read(this.#overlay?.root ?? this.#tree) : undefined;
      return { ...execution, ...(trace && { trace }) };
    } finally {
      await tracing?.close();
      // The caller can read the result meanwhile.
      this.#tidying = removeTree(privateFolders).catch(() => {});
    }
  }

  /** A command can alter only its own user's files in an overlay, and read no file that root keeps to itself. */
  async #giveSurroundings(): Promise<void> {
    const { image, mounts } = this.#surroundings;
    for (const folder of [...this.#layers, ...(image ? [image.root] : [])]) await giveLayer(folder);
    // These go on growing, and a strict umask keeps each new file from other users.
    for (const { source } of mounts) {
      const status = statSync(source, { throwIfNoEntry: false });
      if (status?.isDirectory() && (status.mode & 0o004) === 0) await giveTree(source);
    }
  }

  /** What the worker has written, and the folders that it has made for that. */
  #giveWritten(root: string, path: string): void {
    const names = this.#hasOtherUser ? (namesOf(path) ?? []) : [];
    for (const index of names.keys()) giveEntry(join(root, ...names.slice(0, index + 1)));
  }

  /** The whole tree, as the host reaches it. */
  async #merged(): Promise<string> {
    if (this.#overlay && !this.#overlay.root) await this.#run(NOTHING);
    const root = this.#overlay?.root ?? this.#tree;
    chmodSync(root, 0o755);
    return root;
  }

  /** Spares a mount in the usual case before the first command: a report that is not there yet. */
  async #noLayer(has: (layer: string) => Promise<boolean>): Promise<boolean> {
    if (!this.#overlay || this.#overlay.root) return false;
    return !(await Promise.all([this.#tree, ...this.#layers].map(has))).includes(true);
  }

  #assertLayersExist(): void {
    const lost = this.#layers.find((layer, at) => orUndefined(() => statSync(layer).ino) !== this.#layerInodes[at]);
    if (lost) throw unavailable(`${lost} was removed while it was in use`);
  }
}
