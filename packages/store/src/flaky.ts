import { type FlakyRequest, type FlakyTest, flakyTestSchema, normalizeRepo } from "@veto/core";
import type { Objects } from "./driver.ts";
import { hashed } from "./layout.ts";
import { parseIfSound } from "./stored-json.ts";

const KEPT_MS = 30 * 86_400_000;
const READS_AT_ONCE = 32;

const keptUntil = (fromMs: number): string => new Date(fromMs + KEPT_MS).toISOString();
const isLive = (test: FlakyTest | undefined): test is FlakyTest =>
  test !== undefined && Date.parse(test.until) > Date.now();

/** One tenant's flaky tests. Each has a file of its own, so that no writer undoes another's. */
export class FlakyTests {
  readonly #objects: Objects;
  readonly #root: string;

  constructor(objects: Objects, root: string) {
    this.#objects = objects;
    this.#root = root;
  }

  /** Of one repository, or of all. It removes those that have expired. */
  async list(repo?: string): Promise<FlakyTest[]> {
    const paths: string[] = [];
    for (const folder of repo === undefined ? await this.#objects.subfolders(this.#root) : [folderOf(repo)]) {
      for await (const { name } of this.#objects.list(`${this.#root}/${folder}`))
        paths.push(`${this.#root}/${folder}/${name}`);
    }
    const tests: FlakyTest[] = [];
    const take = async (path: string): Promise<void> => {
      const test = await this.#read(path);
      if (isLive(test)) tests.push(test);
      else if (test) await this.#objects.remove(path);
    };
    while (paths.length > 0) await Promise.all(paths.splice(0, READS_AT_ONCE).map(take));
    return tests.sort((a, b) => a.repo.localeCompare(b.repo) || a.name.localeCompare(b.name));
  }

  async names(repo: string): Promise<string[]> {
    return (await this.list(repo)).map(({ name }) => name);
  }

  async add({ repo, name, until }: FlakyRequest, added_by: string): Promise<FlakyTest> {
    const known = await this.#read(this.#pathOf(repo, name));
    const end = until === undefined ? keptUntil(Date.now()) : new Date(until).toISOString();
    return this.#write({ ...known, repo, name, until: end, until_fixed: until !== undefined, added_by });
  }

  /** Records that a review saw it flake on the base. */
  async saw(repo: string, name: string, last_seen: string): Promise<void> {
    const found = await this.#read(this.#pathOf(repo, name));
    const known = isLive(found) ? found : undefined;
    const until = keptUntil(Date.parse(last_seen));
    const stays = known && (known.until_fixed || known.until > until);
    await this.#write(stays ? { ...known, last_seen } : { ...known, repo, name, until, until_fixed: false, last_seen });
  }

  /** Returns what it removed. */
  async remove(repo: string, name: string): Promise<FlakyTest | undefined> {
    const path = this.#pathOf(repo, name);
    const known = await this.#read(path);
    if (known) await this.#objects.remove(path);
    return known;
  }

  #pathOf(repo: string, name: string): string {
    return `${this.#root}/${folderOf(repo)}/${hashed(name)}.json`;
  }

  async #read(path: string): Promise<FlakyTest | undefined> {
    return parseIfSound(flakyTestSchema, await this.#objects.get(path));
  }

  async #write(test: FlakyTest): Promise<FlakyTest> {
    await this.#objects.put(this.#pathOf(test.repo, test.name), `${JSON.stringify(test)}\n`);
    return test;
  }
}

function folderOf(repo: string): string {
  return hashed(normalizeRepo(repo));
}
