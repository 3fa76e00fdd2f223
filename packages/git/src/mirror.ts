import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { deleteRef } from "isomorphic-git";
import { writeGitFolder } from "./layout.ts";
import { type GitOptions, type GitResult, outputOf, runGit } from "./run.ts";

export interface MirrorOptions extends Pick<GitOptions, "env" | "signal"> {
  /** A folder that `createMirror` has filled. */
  folder: string;
  /** The address to fetch from. It is never written to the mirror. */
  repo: string;
}

export type CommandOptions = Omit<GitOptions, "env" | "signal">;

/** A ref here, named after its commit, says that the commit arrived whole. A fetch that died leaves objects but no ref. */
const MARKS = "refs/veto";
const MARKS_KEPT = 64;

const FETCH = [
  ...["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120", "-c", "gc.auto=0"],
  ...["fetch", "--quiet", "--stdin", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"],
];

export function createMirror(folder: string): void {
  writeGitFolder(folder, "ref: refs/heads/unborn", true);
}

/** A bare repository of Veto's own, which holds the commits that reviews asked for. It keeps no branch names. */
export class Mirror {
  readonly folder: string;
  readonly repo: string;
  readonly #host: Pick<GitOptions, "env" | "signal">;

  constructor({ folder, repo, env, signal }: MirrorOptions) {
    this.folder = folder;
    this.repo = repo;
    this.#host = { env, signal };
  }

  get objectsFolder(): string {
    return join(this.folder, "objects");
  }

  /** Whether history is cut off, as it is when the repository is itself a shallow clone. */
  get shallow(): boolean {
    return fs.existsSync(join(this.folder, "shallow"));
  }

  run(args: readonly string[], options: CommandOptions = {}): Promise<GitResult> {
    return runGit([`--git-dir=${this.folder}`, ...args], { cwd: "/", ...this.#host, ...options });
  }

  /** Throws GitError unless git succeeds. */
  async git(args: readonly string[], options?: CommandOptions): Promise<Buffer> {
    return outputOf(await this.run(args, options));
  }

  /** Those of `hashes` that a fetch has to ask for. A shallow mirror always asks, in case there is more history now. */
  lacking(hashes: readonly string[]): string[] {
    return this.shallow ? [...hashes] : hashes.filter((hash) => !this.#isMarked(hash));
  }

  /** Throws GitError. For commits that are whole in the mirror already, git does not contact the repository. */
  async fetch(hashes: readonly string[]): Promise<void> {
    if (hashes.length === 0) return;
    const depth = this.shallow ? "--unshallow" : "--update-shallow";
    await this.git([...FETCH, depth, "--", this.repo], { credentials: true, input: `${hashes.join("\n")}\n` });
    fs.mkdirSync(join(this.folder, MARKS), { recursive: true });
    for (const hash of hashes.slice(0, MARKS_KEPT)) this.#mark(hash);
  }

  /** By a rename: git's own lock file would outlive a killed worker, and half a ref would break every later fetch. */
  #mark(hash: string): void {
    const draft = join(this.folder, `mark-${randomUUID()}`);
    fs.writeFileSync(draft, `${hash}\n`);
    fs.renameSync(draft, join(this.folder, MARKS, hash));
  }

  /** Marks are never packed, so each is a file of its own. */
  #isMarked(hash: string): boolean {
    try {
      return fs.readFileSync(join(this.folder, MARKS, hash), "latin1") === `${hash}\n`;
    } catch {
      return false;
    }
  }

  /** Whether every file of these commits is there. */
  async holdsFilesOf(commits: readonly string[]): Promise<boolean> {
    return (await this.run(["rev-list", "--quiet", "--objects", "--no-walk", ...commits])).exitCode === 0;
  }

  /** Walks all of history, so it is for after a failure. */
  async isSound(): Promise<boolean> {
    if (fs.existsSync(join(this.folder, "shallow.lock"))) return false;
    return (await this.run(["fsck", "--connectivity-only", "--no-dangling", "--no-progress"])).exitCode === 0;
  }

  /** Forgets all but the newest marks, since each one slows every fetch, and lets git pack what has piled up. */
  async tidy(): Promise<void> {
    const gitdir = this.folder;
    const names = await readdir(join(gitdir, MARKS));
    if (names.length <= 2 * MARKS_KEPT) return;
    const marks = await Promise.all(
      names.map(async (name) => ({ ref: `${MARKS}/${name}`, madeMs: (await stat(join(gitdir, MARKS, name))).mtimeMs })),
    );
    for (const { ref } of marks.sort((a, b) => b.madeMs - a.madeMs).slice(MARKS_KEPT)) {
      await deleteRef({ fs, gitdir, ref });
    }
    await this.git(["-c", "gc.packRefs=false", "-c", "gc.auto=1000", "gc", "--auto", "--quiet"]);
  }
}
