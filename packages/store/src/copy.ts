import { InputError, sha256 } from "@veto/core";
import type { Store } from "./contract.ts";
import type { Driver, NamedEnvelope } from "./driver.ts";
import { DamageError } from "./errors.ts";
import { FORMAT_FILE, IDENTITY_FILE, TEMPORARY } from "./layout.ts";

export interface Copied {
  /** Manifests and other objects that were written now, and those that were there already. */
  copied: number;
  present: number;
  bytes: number;
  /** Objects that are damaged in the source, or that the target holds in another form and keeps. */
  problems: number;
  /** Records that only the target has, such as a secret that was removed since an earlier copy. */
  extra: number;
}

export interface CopyOptions {
  onProblem(message: string): void;
  onExtra(path: string): void;
  onProgress?(soFar: Copied): void;
  signal?: AbortSignal;
}

const MANIFESTS = /^tenants\/[^/]+\/manifests$/;
const BLOB = /^tenants\/[^/]+\/(?:hidden-)?blobs\/([\da-f]{64})$/;
const NOT_COPIED = [TEMPORARY, FORMAT_FILE, "lost+found"];
const AT_ONCE = { objects: 32, bytes: 32 * 2 ** 20, envelopes: 256 };
/** The two stores' times come from different clocks. */
const CLOCK_SLACK_MS = 60_000;

/**
 * Makes `to` hold all that `from` does, and reads each object back. It never replaces a manifest and removes nothing.
 * What is there already is only compared, so a copy that was cut short goes on by being run again.
 */
export async function copyStore(from: Store, to: Store, options: CopyOptions): Promise<Copied> {
  const [own, other] = await Promise.all([from, to].map(({ driver }) => driver.objects.get(IDENTITY_FILE)));
  if (own && other && !own.equals(other)) {
    throw new InputError(`${to.location} is the store of another fleet; copy into an empty one`);
  }
  const copy = new Copy(from.driver, to.driver, options);
  await copy.folder("");
  return copy.result;
}

class Copy {
  readonly result: Copied = { copied: 0, present: 0, bytes: 0, problems: 0, extra: 0 };

  constructor(
    private readonly from: Driver,
    private readonly to: Driver,
    private readonly options: CopyOptions,
  ) {}

  async folder(folder: string): Promise<void> {
    if (MANIFESTS.test(folder)) return this.#manifests(folder);
    await this.#files(folder);
    const names = await Promise.all([this.from, this.to].map(({ objects }) => objects.subfolders(folder)));
    for (const name of [...new Set(names.flat())].sort()) {
      if (!NOT_COPIED.includes(pathIn(folder, name))) await this.folder(pathIn(folder, name));
    }
  }

  async #files(folder: string): Promise<void> {
    const batch: { path: string; modifiedMs: number }[] = [];
    let batchBytes = 0;
    const flush = async (): Promise<void> => {
      await Promise.all(batch.splice(0).map(({ path, modifiedMs }) => this.#file(path, modifiedMs)));
      batchBytes = 0;
      this.#pause();
    };
    const records = new Set<string>();
    for await (const { name, bytes, modifiedMs } of this.from.objects.list(folder)) {
      const path = pathIn(folder, name);
      if (!BLOB.test(path)) records.add(path);
      // Some tools mark a folder in a bucket by an object with no name.
      if (name === "" || NOT_COPIED.includes(path)) continue;
      batchBytes += bytes;
      if (batch.push({ path, modifiedMs }) === AT_ONCE.objects || batchBytes >= AT_ONCE.bytes) await flush();
    }
    await flush();
    for await (const { name } of this.to.objects.list(folder)) {
      const path = pathIn(folder, name);
      if (name === "" || BLOB.test(path) || records.has(path)) continue;
      this.result.extra += 1;
      this.options.onExtra(path);
    }
  }

  async #file(path: string, modifiedMs: number): Promise<void> {
    const digest = BLOB.exec(path)?.[1];
    const isSound = (bytes: Buffer): boolean => sha256(bytes) === `sha256:${digest}`;
    const there = await this.to.objects.get(path);
    if (digest && there && isSound(there)) return this.#count("present");
    const bytes = await this.from.objects.get(path);
    // A running fleet may have removed it since it was listed.
    if (!bytes) return;
    if (digest && !isSound(bytes)) return this.#problem(`${path} is damaged in the source, and was not copied`);
    if (there?.equals(bytes)) return this.#count("present");
    // Otherwise an old backup, copied the wrong way, would bring revoked tokens back.
    if (there && !digest && ((await this.to.objects.stat(path))?.modifiedMs ?? 0) > modifiedMs + CLOCK_SLACK_MS) {
      return this.#problem(`${path} is newer in the target, and was left as it is`);
    }
    await this.to.objects.put(path, bytes);
    if ((await this.to.objects.get(path))?.equals(bytes)) this.#count("copied", bytes.length);
    else this.#problem(`${path} did not come back from the target as it was written`);
  }

  async #manifests(folder: string): Promise<void> {
    const batch: NamedEnvelope[] = [];
    for await (const found of this.from.envelopes.scan(folder, {})) {
      if (found instanceof DamageError) this.#problem(found.message);
      else if (!isOneLineOfJson(found.json)) this.#problem(`${folder}/${found.name} is damaged in the source`);
      else if (batch.push(found) === AT_ONCE.envelopes) await this.#envelopes(folder, batch.splice(0));
    }
    await this.#envelopes(folder, batch);
  }

  async #envelopes(folder: string, batch: NamedEnvelope[]): Promise<void> {
    const read = (some: NamedEnvelope[]): Promise<(Buffer | undefined)[]> =>
      this.to.envelopes.read(
        folder,
        some.map(({ name }) => name),
      );
    const check = ({ name, json }: NamedEnvelope, stored: Buffer | undefined, as: "copied" | "present"): void => {
      if (stored?.equals(json)) this.#count(as, as === "copied" ? json.length : 0);
      else this.#problem(`${folder}/${name} is another manifest in the target, and was left as it is`);
    };
    const before = await read(batch);
    const absent = batch.filter((_, at) => !before[at]);
    await this.to.envelopes.create(folder, absent);
    const after = await read(absent);
    for (const [at, envelope] of batch.entries()) if (before[at]) check(envelope, before[at], "present");
    for (const [at, envelope] of absent.entries()) check(envelope, after[at], "copied");
    this.#pause();
  }

  #count(as: "copied" | "present", bytes = 0): void {
    this.result[as] += 1;
    this.result.bytes += bytes;
  }

  #problem(message: string): void {
    this.result.problems += 1;
    this.options.onProblem(message);
  }

  /** Between batches, where no write is under way. */
  #pause(): void {
    this.options.onProgress?.(this.result);
    this.options.signal?.throwIfAborted();
  }
}

function pathIn(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

/** Anything else would also spoil its neighbours in a folder's pack. */
function isOneLineOfJson(json: Buffer): boolean {
  try {
    JSON.parse(json.toString());
    return !json.includes("\n");
  } catch {
    return false;
  }
}
