import { chmodSync, close, constants, openSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { orUndefined } from "../if-present.ts";
import { TREE } from "../view/layout.ts";

let releases = Promise.resolve();

/**
 * Keeps a command's overlay mounted after its sandbox has ended, by holding it open. The host cannot work out from the
 * layers what an overlay shows: a folder that hides those below it is marked by an attribute which Node cannot read.
 */
export class Overlay {
  readonly layers: string[];
  /** The kernel's own folder, beside the upper one. */
  readonly work: string;
  #held: number | undefined;

  constructor(layers: string[], work: string) {
    this.layers = layers;
    this.work = work;
  }

  /** Where the host reaches the merged tree, while it is held. */
  get root(): string | undefined {
    return this.#held === undefined ? undefined : `/proc/${process.pid}/fd/${this.#held}`;
  }

  hold(sandboxPid: number): void {
    this.#held = openSync(`/proc/${sandboxPid}/root${TREE}`, constants.O_DIRECTORY);
  }

  /** The kernel leaves a folder with no permissions there, which would send every removal the slow way. */
  unlockWork(): void {
    orUndefined(() => chmodSync(join(this.work, "work"), 0o700));
  }

  /** One after another, or a slow disk would tie up all of the threads that Node does its file work on. */
  releaseLater(): void {
    releases = releases.then(() => this.release());
  }

  /** Slow on a busy machine, since the kernel flushes the whole disk. */
  async release(): Promise<void> {
    const held = this.#held;
    this.#held = undefined;
    if (held !== undefined) await promisify(close)(held).catch(() => {});
  }
}
