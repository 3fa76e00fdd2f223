import { randomUUID } from "node:crypto";
import { type BigIntStats, existsSync, statSync } from "node:fs";
import { mkdir, open, opendir, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { errnoOf, messageOf } from "@veto/core";
import { StoreAbsent, StoreError } from "../errors.ts";
import { TEMPORARY } from "../layout.ts";
import { RefusedWrites } from "../refused-writes.ts";

/** The file operations of a folder store. Paths are relative to its root. */
export class Disk {
  readonly refusedWrites = new RefusedWrites();
  readonly #root: string;
  readonly #durableFolders = new Set<string>();

  constructor(root: string) {
    this.#root = root;
  }

  at(path: string): string {
    return `${this.#root}/${path}`;
  }

  failure(cause: unknown): StoreError {
    if (cause instanceof StoreError) return cause;
    return new StoreError(`the store at ${this.#root} failed: ${messageOf(cause)}`, { cause });
  }

  async guarded<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      throw this.failure(error);
    }
  }

  /** Synchronous, since a trip through the thread pool and an Error for each miss cost many times the call itself. */
  stat(path: string): BigIntStats | undefined {
    const stats = statSync(this.at(path), { bigint: true, throwIfNoEntry: false });
    if (!stats) this.#assertMounted();
    return stats;
  }

  /** As a `catch` handler, turns a missing file into `undefined`. */
  readonly ifAbsent = (error: unknown): undefined => {
    if (errnoOf(error) !== "ENOENT") throw error;
    this.#assertMounted();
  };

  async *names(folder: string): AsyncGenerator<string> {
    const entries = await opendir(this.at(folder), { bufferSize: 256 }).catch(this.ifAbsent);
    for await (const { name } of entries ?? []) yield name;
  }

  /** Syncs `content` in a temporary file, lets `publish` give it names in `folder`, and syncs those names. */
  async commit<Value>(
    folder: string,
    content: Uint8Array | string,
    publish: (temporary: string) => Promise<Value> | Value,
  ): Promise<Value> {
    const temporary = this.at(`${TEMPORARY}/${randomUUID()}`);
    try {
      await writeFile(temporary, content, { flag: "wx", flush: true });
      await this.#ensure(folder);
      const result = await publish(temporary);
      // Also when the names were taken: whoever took them may not have got this far.
      await syncFolder(this.at(folder));
      return result;
    } catch (error) {
      throw ["ENOSPC", "EDQUOT"].includes(errnoOf(error) ?? "") ? this.refusedWrites.note(this.failure(error)) : error;
    } finally {
      await rm(temporary, { force: true });
    }
  }

  async #ensure(folder: string): Promise<void> {
    if (folder === "." || (this.#durableFolders.has(folder) && existsSync(this.at(folder)))) return;
    await this.#ensure(dirname(folder));
    await mkdir(this.at(folder), { recursive: true });
    await syncFolder(this.at(dirname(folder)));
    this.#durableFolders.add(folder);
  }

  /** A volume that went away must not pass for a store that holds nothing. */
  #assertMounted(): void {
    if (!existsSync(this.at(TEMPORARY))) throw new StoreAbsent(this.#root);
  }
}

export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}
