import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LEASE_PREFIX } from "./layout.ts";
import { isUnbroken, type Stamp, stampSchema, survey } from "./stamp.ts";

/** Something that a review was using left the cache, so what the review saw cannot be trusted. */
export class CacheLost extends Error {
  override name = "CacheLost";
}

const CONTENT = "content";
export const SIZE_FILE = "bytes";
const STAMP_FILE = "seal.json";
const FULL_STAMP_FILE = "full-seal.json";
/** The levels of a large entry that every review looks at. */
const SHALLOW = 2;

/**
 * A folder in the cache, as one review holds it. The review's lease is a file inside: it keeps trimming away, it goes
 * if the folder is deleted or replaced, and taking it moves the folder's time, which orders entries by last use.
 */
export class Entry {
  path: string;
  bytes = 0;
  readonly #lease = `${LEASE_PREFIX}${randomUUID()}`;
  #stamp: Stamp | undefined;

  /** Throws ENOENT if there is no such folder. */
  constructor(path: string) {
    this.path = path;
    writeFileSync(join(path, this.#lease), "");
  }

  static create(path: string): Entry {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    const entry = new Entry(path);
    mkdirSync(entry.content);
    return entry;
  }

  get content(): string {
    return join(this.path, CONTENT);
  }

  /** Declares the content final, and counts its files. */
  async stamp(uncounted?: string): Promise<number> {
    const { stamp, bytes, files } = await survey(this.content, uncounted);
    this.#stamp = stamp;
    this.bytes = bytes;
    return files;
  }

  /** For content with too many folders to look at in each review: a loss deep inside shows in `isDamagedWithin`. */
  async stampLarge(): Promise<void> {
    const { stamp, bytes } = await survey(this.content);
    writeFileSync(join(this.path, FULL_STAMP_FILE), JSON.stringify(stamp));
    const folders = stamp.folders.filter(([folder]) => folder.split("/").length <= SHALLOW + 1);
    this.#stamp = { ...stamp, folders, partial: true };
    this.bytes = bytes;
  }

  isDamagedWithin(): boolean {
    if (!this.#stamp?.partial) return false;
    const stamp = this.#read(FULL_STAMP_FILE);
    return !stamp || !isUnbroken(this.content, stamp);
  }

  /** Reads the stamp that the entry was published with. False if it is absent or broken. */
  adoptStamp(): boolean {
    this.#stamp = this.#read(STAMP_FILE);
    return this.#stamp !== undefined && this.isIntact();
  }

  /** One rename, so that others see all of the entry or none. Throws ENOTEMPTY if the place is taken. */
  moveTo(path: string): void {
    if (this.#stamp) {
      writeFileSync(join(this.path, STAMP_FILE), JSON.stringify(this.#stamp));
      writeFileSync(join(this.path, SIZE_FILE), String(this.bytes));
    }
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    renameSync(this.path, path);
    this.path = path;
  }

  isHeld(): boolean {
    return existsSync(join(this.path, this.#lease));
  }

  isIntact(): boolean {
    return this.isHeld() && (!this.#stamp || isUnbroken(this.content, this.#stamp));
  }

  renew(): void {
    try {
      utimesSync(join(this.path, this.#lease), new Date(), new Date());
    } catch {
      // The holder learns of the loss when it next asks whether the entry is intact.
    }
  }

  release(): void {
    try {
      rmSync(join(this.path, this.#lease), { force: true });
    } catch {
      // A lease that cannot be removed runs out by itself.
    }
  }

  #read(stampFile: string): Stamp | undefined {
    try {
      return stampSchema.parse(JSON.parse(readFileSync(join(this.path, stampFile), "utf8")));
    } catch {
      return undefined;
    }
  }
}
