import { resolve } from "node:path";
import { removeTree } from "@veto/sandbox";
import { scopeFolder } from "./layout.ts";
import { Leases, type Upkeep } from "./leases.ts";
import { trimCaches } from "./trim.ts";

const DEFAULT_BYTES = 20 * 2 ** 30;
/** What a review is taken to add to a mirror in loose objects, until a trim measures it. */
const LOOSE_BYTES = 2 ** 20;
/** A trim reads the size of every entry, so it waits until the cache may have grown by this share of its limit. */
const GROWTH_PER_TRIM = 0.01;
/** One loose object can be of any size, so a mirror that grows is measured this often too. */
const TRIM_EVERY_MS = 5 * 60_000;

/** The cache folder, and the work on it that no review waits for. */
export class Cache implements Upkeep {
  readonly folder: string;
  readonly #maxBytes: number;
  readonly #chores = new Set<Promise<unknown>>();
  /** Since the last trim. Undefined before the first, since earlier processes may have left the cache full. */
  #addedBytes: number | undefined;
  #trimIsDue = false;
  #trimmedMs = 0;
  #trims: Promise<unknown> = Promise.resolve();

  constructor(folder: string, maxBytes = DEFAULT_BYTES) {
    this.folder = resolve(folder);
    this.#maxBytes = maxBytes;
  }

  leases(tenant: string, repo: string, signal: AbortSignal | undefined): Leases {
    return new Leases(scopeFolder(this.folder, tenant, repo), this, signal);
  }

  remove(path: string): void {
    this.#inBackground(removeTree(path));
  }

  added(bytes: number): void {
    this.#addedBytes = (this.#addedBytes ?? Infinity) + bytes;
    this.#trimIsDue ||= this.#addedBytes >= GROWTH_PER_TRIM * this.#maxBytes;
  }

  /** A mirror has grown by at least `bytes`, and `tidy` keeps it small and quick. */
  grew(bytes: number, tidy: () => Promise<void>): void {
    this.added(bytes + LOOSE_BYTES);
    this.#trimIsDue ||= Date.now() - this.#trimmedMs > TRIM_EVERY_MS;
    this.#inBackground(tidy());
  }

  /** Trimming waits for the end of the review that added something, whose entries could not be removed before. */
  released(): void {
    if (!this.#trimIsDue) return;
    this.#trimIsDue = false;
    this.#addedBytes = 0;
    this.#trimmedMs = Date.now();
    this.#trim(this.#maxBytes);
  }

  /** The disk is full, and a worker with no cache is better than one that cannot work. */
  makeRoom(): void {
    this.#trim(0);
  }

  async close(): Promise<void> {
    while (this.#chores.size > 0) await Promise.all(this.#chores);
  }

  #trim(maxBytes: number): void {
    this.#trims = this.#inBackground(this.#trims.then(() => trimCaches(this.folder, maxBytes)));
  }

  /** What a chore fails to do, a later trim does. */
  #inBackground(work: Promise<unknown>): Promise<unknown> {
    const chore: Promise<unknown> = work.catch(() => {}).finally(() => this.#chores.delete(chore));
    this.#chores.add(chore);
    return chore;
  }
}
