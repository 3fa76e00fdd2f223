import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errnoOf } from "@veto/core";
import { CacheLost, Entry } from "./entry.ts";
import { DRAFTS, LEASE_MS, LOCKS, SHARED } from "./layout.ts";
import { withLock } from "./lock.ts";
import { withdraw } from "./withdraw.ts";

export interface Upkeep {
  /** Deletes a folder in the background. */
  remove(path: string): void;
  added(bytes: number): void;
  released(): void;
}

/** The entries that one review uses, all of one tenant and one repository. They are named KIND/NAME. */
export class Leases {
  readonly #folder: string;
  readonly #upkeep: Upkeep;
  readonly #signal: AbortSignal | undefined;
  readonly #entries = new Set<Entry>();
  #ofTenant: Leases | undefined;
  readonly #renewal = setInterval(() => {
    for (const entry of this.#entries) entry.renew();
  }, LEASE_MS / 12).unref();

  constructor(folder: string, upkeep: Upkeep, signal: AbortSignal | undefined) {
    this.#folder = folder;
    this.#upkeep = upkeep;
    this.#signal = signal;
  }

  /** The entries that the tenant's repositories share. They are checked and released with these. */
  ofTenant(): Leases {
    this.#ofTenant ??= new Leases(join(dirname(this.#folder), SHARED), this.#upkeep, this.#signal);
    return this.#ofTenant;
  }

  /** A stamped entry, if it is there and whole. One that is not whole is removed. */
  find(name: string): Entry | undefined {
    const entry = this.#lease(name);
    if (!entry || entry.adoptStamp()) return entry;
    this.discard(entry);
    this.#entries.delete(entry);
    return undefined;
  }

  /** The entry of that name, or else what `make` gives. Reviews that need the same one wait for a single `make`. */
  async findOrMake<Made>(name: string, make: () => Promise<Made>): Promise<Entry | Made> {
    return this.find(name) ?? this.exclusively(basename(name), async () => this.find(name) ?? make());
  }

  /** The one entry of a kind that has no stamp, since it changes. `fill` makes its first content. */
  growing(kind: string, fill: (content: string) => void): Entry {
    const name = `${kind}/current`;
    const found = this.#lease(name);
    if (found) return found;
    const draft = this.draft();
    fill(draft.content);
    return this.publish(draft, name) ? draft : (this.#lease(name) ?? draft);
  }

  /** An empty entry that only this review sees. Unless it is published, it goes when the review ends. */
  draft(): Entry {
    const entry = Entry.create(join(this.#folder, DRAFTS, randomUUID()));
    this.#entries.add(entry);
    return entry;
  }

  /** False if another review was first. The draft then stays a draft, and is as good to use. */
  publish(draft: Entry, name: string): boolean {
    if (!draft.isIntact()) throw new CacheLost("part of the cache was deleted while it was written");
    try {
      draft.moveTo(join(this.#folder, name));
    } catch (error) {
      if (errnoOf(error) === "ENOTEMPTY" || errnoOf(error) === "EEXIST") return false;
      throw error;
    }
    this.#upkeep.added(draft.bytes);
    return true;
  }

  /** The names of a kind's entries, the last used first. */
  recentlyUsed(kind: string): string[] {
    const folder = join(this.#folder, kind);
    return (existsSync(folder) ? readdirSync(folder) : [])
      .map((name) => ({ name, usedMs: statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.usedMs - a.usedMs)
      .map(({ name }) => name);
  }

  exclusively<Result>(lock: string, work: () => Promise<Result>): Promise<Result> {
    return withLock(join(this.#folder, LOCKS, lock), this.#signal, work);
  }

  /** Takes a damaged entry out of the cache. Every review that holds it will find that it is not intact. */
  discard(entry: Entry): void {
    const withdrawn = entry.isHeld() ? withdraw(entry.path) : undefined;
    if (withdrawn) this.#upkeep.remove(withdrawn);
  }

  areIntact(): boolean {
    return [...this.#entries].every((entry) => entry.isIntact()) && this.#ofTenant?.areIntact() !== false;
  }

  /** Only with `thoroughly` does it look at all of a large entry. */
  assertIntact({ thoroughly = false } = {}): void {
    if (thoroughly) this.#discardDamaged();
    if (!this.areIntact()) throw new CacheLost("part of the cache was deleted while it was in use");
  }

  /** Cheaper than `assertIntact`: it notices only the loss of whole entries. */
  assertHeld(): void {
    if (![...this.#entries].every((entry) => entry.isHeld())) throw new CacheLost("the cache was deleted");
  }

  release(): void {
    clearInterval(this.#renewal);
    this.#ofTenant?.release();
    for (const entry of this.#entries) {
      if (dirname(entry.path) === join(this.#folder, DRAFTS)) this.#upkeep.remove(entry.path);
      else entry.release();
    }
    this.#upkeep.released();
  }

  #discardDamaged(): void {
    for (const entry of this.#entries) if (entry.isDamagedWithin()) this.discard(entry);
    if (this.#ofTenant) this.#ofTenant.#discardDamaged();
  }

  #lease(name: string): Entry | undefined {
    try {
      const entry = new Entry(join(this.#folder, name));
      this.#entries.add(entry);
      return entry;
    } catch (error) {
      if (errnoOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }
}
