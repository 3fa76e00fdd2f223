import { localPathOf } from "@veto/core";
import type { Mirror } from "./mirror.ts";
import { listRemote, type Refs } from "./remote.ts";
import { GitError } from "./run.ts";

const OUTSIDE_LISTING = /^(?:HEAD$|refs\/(?!heads\/|tags\/))/;
const PLAIN = /^[\w./+-]+$/;

/**
 * What one review learns of a repository's refs. A forge has a ref for every pull request, and git can ask a server
 * for less than all of them in only two ways: by listing branches and tags, and by fetching one ref.
 */
export class RemoteRefs {
  readonly #mirror: Mirror;
  readonly #fetchRef: (ref: string) => Promise<string>;
  #some: Promise<Map<string, string>> | undefined;
  #all: Promise<Refs> | undefined;

  constructor(mirror: Mirror, fetchRef: (ref: string) => Promise<string>) {
    this.#mirror = mirror;
    this.#fetchRef = fetchRef;
  }

  get wasAsked(): boolean {
    return this.#some !== undefined || this.#all !== undefined;
  }

  all(): Promise<Refs> {
    this.#all ??= listRemote(this.#mirror);
    return this.#all;
  }

  /** At least the branches, the tags, and those refs that these full names or globs match. */
  async including(names: readonly string[]): Promise<Refs> {
    if (localPathOf(this.#mirror.repo) !== undefined) return this.all();
    this.#some ??= listRemote(this.#mirror, ["--heads", "--tags"]);
    const refs = await this.#some;
    for (const name of names) {
      if (refs.has(name) || !OUTSIDE_LISTING.test(name)) continue;
      // Where the ref itself is absent, a fetch would settle for a branch or a tag of that name.
      const isUnclear = !PLAIN.test(name) || refs.has(`refs/heads/${name}`) || refs.has(`refs/tags/${name}`);
      const hash = isUnclear || this.#all ? undefined : await this.#fetchRef(name).catch(unlessGitError);
      if (hash === undefined) return this.all();
      refs.set(name, hash);
    }
    return refs;
  }
}

/** The whole listing tells a missing ref from a server that is down. */
function unlessGitError(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
}
