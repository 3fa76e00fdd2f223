import { Fault, localPathOf } from "@veto/core";
import { type Commit, readCommits } from "./commits.ts";
import type { Mirror } from "./mirror.ts";
import { describeObjects } from "./objects.ts";
import { type Refs, refsNamed } from "./remote.ts";
import { RemoteRefs } from "./remote-refs.ts";
import { GitError } from "./run.ts";
import { listTags, type Tag, tagsInHistory } from "./tags.ts";

const FULL_HASH = /^[0-9a-f]{40}$/i;
const SHORT_HASH = /^[0-9a-f]{4,39}$/i;
const WITH_STEPS = /^(.*?)((?:[~^]\d*)*)(?:\^\{(?:commit)?\})?$/;
const BRANCH_OR_TAG = /^(?:HEAD$|refs\/(?:heads|tags|remotes)\/)/;
const SERVER_REFUSES = /not our ref|unadvertised object/;

/** Runs `work` while nothing else fetches into the mirror. */
type Exclusively = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Turns one review's hashes and refs into commits that are whole in the mirror. It asks for a ref at most once. */
export class Resolver {
  /** Whether anything had to be fetched. */
  fetched = false;
  readonly #mirror: Mirror;
  readonly #exclusively: Exclusively;
  readonly #remote: RemoteRefs;
  #tags: Promise<Tag[]> | undefined;

  constructor(mirror: Mirror, exclusively: Exclusively = (work) => work()) {
    this.#mirror = mirror;
    this.#exclusively = exclusively;
    this.#remote = new RemoteRefs(mirror, async (ref) => {
      const { hash, isNew } = await exclusively(() => mirror.fetchRef(ref));
      this.fetched ||= isNew;
      return hash;
    });
  }

  /** At least the branches, the tags, and those refs that these full names or globs match. */
  refs(names: readonly string[] = ["HEAD"]): Promise<Refs> {
    return this.#remote.including(names);
  }

  /** Throws a `repo_unreachable` or `commit_missing` Fault, or GitError if the mirror is at fault. */
  async commits<const Names extends readonly string[]>(names: Names): Promise<{ [At in keyof Names]: Commit }> {
    const starts: { hash: string; steps: string }[] = [];
    for (const name of names) {
      const [, start = name, steps = ""] = WITH_STEPS.exec(name) ?? [];
      starts.push({ hash: await this.#hashOf(start), steps });
    }
    await this.#obtain([...new Set(starts.map(({ hash }) => hash))]);
    const commits = await readCommits(
      this.#mirror,
      starts.map(({ hash, steps }) => hash + steps),
    );
    const absent = commits.indexOf(undefined);
    // The cause asks for a look at the mirror, which may have lost what it once held.
    if (absent >= 0) throw this.#missing(`${names[absent]} is not a commit`, new GitError("no such commit"));
    return commits as { [At in keyof Names]: Commit };
  }

  /** The tags in a commit's history, with their objects. A review that has not had to ask a server anything does not now. */
  async tagsOf(commit: Commit): Promise<Tag[]> {
    const mirror = this.#mirror;
    this.#tags ??= listTags(mirror, this.fetched || this.#remote.wasAsked || localPathOf(mirror.repo) !== undefined);
    const tags = await tagsInHistory(mirror, await this.#tags, commit);
    const annotated = tags.filter((tag) => tag.hash !== tag.commit).map(({ hash }) => hash);
    const present = new Set((await describeObjects(mirror, annotated)).map(({ hash }) => hash));
    const lacking = annotated.filter((hash) => !present.has(hash));
    if (lacking.length === 0) return tags;
    await this.#exclusively(() => mirror.download(lacking)).catch((cause: unknown) => {
      if (!(cause instanceof GitError)) throw cause;
      throw new Fault("repo_unreachable", `${mirror.repo}: its tags could not be fetched: ${cause.message}`, { cause });
    });
    return tags;
  }

  async #hashOf(name: string): Promise<string> {
    if (FULL_HASH.test(name)) return name.toLowerCase();
    const usual = await this.refs([name === "@" ? "HEAD" : name]);
    const refs = refsNamed(name, usual).length > 0 || SHORT_HASH.test(name) ? usual : await this.#remote.all();
    const meanings = new Map(refsNamed(name, refs).map((ref) => [refs.get(ref), ref]));
    if (SHORT_HASH.test(name)) {
      for (const hash of await this.#commitsStartingWith(name.toLowerCase(), meanings.size > 0))
        meanings.set(hash, hash);
    }
    const [hash, other] = meanings.keys();
    if (hash === undefined) throw this.#missing(`there is no ref or commit ${name}`);
    if (other === undefined) return hash;
    throw this.#missing(`${name} is ambiguous; write out one of ${[...meanings.values()].join(", ")}`);
  }

  /** A server cannot be asked for a short hash. Refs such as pull requests are many, so they are the last resort. */
  async #commitsStartingWith(prefix: string, isAlsoRef: boolean): Promise<string[]> {
    const search = async (among: RegExp): Promise<string[]> => {
      await this.#exclusively(() => this.#fetchRefs(among));
      const hashes = (await this.#mirror.git(["rev-parse", `--disambiguate=${prefix}`])).toString().match(/\w+/g);
      const objects = await describeObjects(this.#mirror, hashes ?? []);
      return objects.filter(({ type }) => type === "commit").map(({ hash }) => hash);
    };
    const found = await search(BRANCH_OR_TAG);
    return found.length > 0 || isAlsoRef ? found : search(/^/);
  }

  async #obtain(hashes: string[]): Promise<void> {
    if (this.#mirror.lacking(hashes).length === 0) return;
    await this.#exclusively(async () => {
      const lacking = this.#mirror.lacking(hashes);
      if (!(await this.#refusalOf(lacking))) return;
      // Some servers give out only what a ref points to, so the commit may yet arrive as an ancestor of one.
      await this.#fetchRefs(BRANCH_OR_TAG);
      for (const hash of lacking) await this.#obtainAlone(hash);
    });
  }

  async #obtainAlone(hash: string): Promise<void> {
    let refusal = await this.#refusalOf([hash]);
    if (refusal?.message.includes("unadvertised object")) {
      await this.#fetchRefs(/^/);
      refusal = await this.#refusalOf([hash]);
    }
    if (!refusal) return;
    if (SERVER_REFUSES.test(refusal.message)) throw this.#missing(`there is no commit ${hash}`);
    throw this.#missing(`${hash} could not be fetched: ${refusal.message}`, refusal);
  }

  async #fetchRefs(among: RegExp): Promise<void> {
    const tips = [...(await (among === BRANCH_OR_TAG ? this.refs([]) : this.#remote.all()))]
      .filter(([ref]) => among.test(ref))
      .map(([, hash]) => hash);
    const cause = await this.#refusalOf([...new Set(tips)]);
    if (cause) throw new Fault("repo_unreachable", `${this.#mirror.repo}: ${cause.message}`, { cause });
  }

  async #refusalOf(hashes: string[]): Promise<GitError | undefined> {
    this.fetched ||= hashes.length > 0;
    try {
      await this.#mirror.fetch(hashes);
      return undefined;
    } catch (error) {
      if (error instanceof GitError) return error;
      throw error;
    }
  }

  #missing(why: string, cause?: GitError): Fault {
    const hint = this.#mirror.shallow ? " (it is a shallow clone: run `git fetch --unshallow` there)" : "";
    return new Fault("commit_missing", `${this.#mirror.repo}: ${why}${hint}`, { cause });
  }
}
