import {
  InputError,
  normalizeRepo,
  type SecretInfo,
  type SecretKey,
  type SecretReading,
  type SecretRequest,
  secretInfoSchema,
} from "@veto/core";
import { z } from "zod";
import type { Cipher } from "./cipher.ts";
import type { Objects } from "./driver.ts";
import { DamageError } from "./errors.ts";
import { hashed } from "./layout.ts";
import { parseIfSound, parseStored } from "./stored-json.ts";

const SCHEMA = "veto.secret.v1";
const recordSchema = secretInfoSchema.extend({ schema: z.literal(SCHEMA), encrypted: z.string() });

/** One tenant's secrets. A value is encrypted for its path, which stands for the tenant, the repository and the name. */
export class Secrets {
  readonly #objects: Objects;
  readonly #root: string;
  readonly #cipher: () => Promise<Cipher>;

  constructor(objects: Objects, root: string, cipher: () => Promise<Cipher>) {
    this.#objects = objects;
    this.#root = root;
    this.#cipher = cipher;
  }

  /** Throws InputError if this machine has no key. */
  async set({ repo, name, value }: SecretRequest, set_by: string): Promise<SecretInfo> {
    const path = this.#pathOf({ repo, name });
    const info = { repo, name, set_by, set_at: new Date().toISOString() };
    const encrypted = (await this.#cipher()).encrypt(value, path);
    await this.#objects.put(path, `${JSON.stringify({ schema: SCHEMA, ...info, encrypted })}\n`);
    return info;
  }

  /** Of one repository, or of all. It needs no key. */
  async list(repo?: string): Promise<SecretInfo[]> {
    const found: SecretInfo[] = [];
    for (const folder of repo === undefined ? await this.#objects.subfolders(this.#root) : [folderOf(repo)]) {
      for await (const { name } of this.#objects.list(`${this.#root}/${folder}`)) {
        const info = parseIfSound(secretInfoSchema, await this.#objects.get(`${this.#root}/${folder}/${name}`));
        if (info) found.push(info);
      }
    }
    return found.sort((a, b) => a.repo.localeCompare(b.repo) || a.name.localeCompare(b.name));
  }

  /** Returns what it removed. */
  async remove(key: SecretKey): Promise<SecretInfo | undefined> {
    const json = await this.#objects.get(this.#pathOf(key));
    if (json) await this.#objects.remove(this.#pathOf(key));
    return parseIfSound(secretInfoSchema, json);
  }

  /** Those of `names` that are set. */
  async read(repo: string, names: readonly string[]): Promise<SecretReading[]> {
    const readings = await Promise.all(names.map((name) => this.#read({ repo, name })));
    return readings.filter((reading) => reading !== undefined);
  }

  async #read({ repo, name }: SecretKey): Promise<SecretReading | undefined> {
    const path = this.#pathOf({ repo, name });
    const json = await this.#objects.get(path);
    if (!json) return undefined;
    try {
      const { encrypted } = parseStored(recordSchema, json, path);
      return { name, value: (await this.#cipher()).decrypt(encrypted, path), version: hashed(encrypted) };
    } catch (error) {
      if (error instanceof InputError || error instanceof DamageError) return { name, unreadable: error.message };
      throw error;
    }
  }

  #pathOf({ repo, name }: SecretKey): string {
    return `${this.#root}/${folderOf(repo)}/${hashed(name)}.json`;
  }
}

function folderOf(repo: string): string {
  return hashed(normalizeRepo(repo));
}
