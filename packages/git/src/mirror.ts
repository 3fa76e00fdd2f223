import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { UNBORN, writeGitFolder } from "./layout.ts";
import { accountForPacks } from "./packs.ts";
import { type GitOptions, type GitResult, git, outputOf, runGit } from "./run.ts";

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
const TIDIED_FILE = "tidied";
const TIDY_EVERY_MS = 3_600_000;
/** Nothing refers to the commit of a patch or a merge. A review that outlasts this loses it, and starts over. */
const UNREFERENCED_FOR = "6.hours.ago";

const FETCH = [
  ...["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120", "-c", "gc.auto=0"],
  ...["fetch", "--quiet", "--stdin", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"],
];

/** Outranks every .gitattributes, so that a file is compared, merged and patched as the bytes that git holds. */
const RAW_ATTRIBUTES = "* -text -ident -filter -working-tree-encoding !eol !diff !merge !whitespace\n";

export function createMirror(folder: string): void {
  writeGitFolder(folder, UNBORN, true, { [TIDIED_FILE]: "", "info/attributes": RAW_ATTRIBUTES });
}

/** A bare repository of Veto's own, which holds the commits that reviews asked for. It keeps no branch names. */
export class Mirror {
  readonly folder: string;
  readonly repo: string;
  /** Whether this object has added to the folder, and at least how much. */
  wasWritten = false;
  addedBytes = 0;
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
    await this.download(hashes);
    for (const hash of hashes.slice(0, MARKS_KEPT)) this.#mark(hash);
  }

  /** Fetches whatever a ref of the repository points to now. Throws GitError. */
  async fetchRef(ref: string): Promise<{ hash: string; isNew: boolean }> {
    const draft = `${MARKS}/${randomUUID()}`;
    await this.download([`${ref}:${draft}`]);
    const hash = fs.readFileSync(join(this.folder, draft), "latin1").trim();
    const isNew = !this.#isMarked(hash);
    fs.renameSync(join(this.folder, draft), join(this.folder, MARKS, hash));
    return { hash, isNew };
  }

  /** Fetches, and marks nothing. Throws GitError. */
  async download(refspecs: readonly string[]): Promise<void> {
    const args = [...FETCH, this.shallow ? "--unshallow" : "--update-shallow", "--", this.repo];
    const options = { credentials: true, input: `${refspecs.join("\n")}\n` };
    this.wasWritten = true;
    const bytes = await accountForPacks(this.objectsFolder, () => this.git(args, options));
    this.addedBytes += bytes;
    fs.mkdirSync(join(this.folder, MARKS), { recursive: true });
  }

  /** Records that a commit is whole. By a rename: git's own lock file would outlive a killed worker, and half a ref would break every later fetch. */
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

  /**
   * Forgets all but the newest marks, since each one slows every fetch, removes what patches, merges and dead fetches
   * left, and lets git pack the rest.
   */
  async tidy(): Promise<void> {
    const gitdir = this.folder;
    const names = await readdir(join(gitdir, MARKS)).catch(() => []);
    const tidiedMs = fs.statSync(join(gitdir, TIDIED_FILE), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (names.length <= 2 * MARKS_KEPT && Date.now() - tidiedMs < TIDY_EVERY_MS) return;
    fs.writeFileSync(join(gitdir, TIDIED_FILE), "");
    const marks = await Promise.all(
      names.map(async (name) => ({ ref: `${MARKS}/${name}`, madeMs: (await stat(join(gitdir, MARKS, name))).mtimeMs })),
    );
    for (const { ref } of marks.sort((a, b) => b.madeMs - a.madeMs).slice(MARKS_KEPT)) {
      await rm(join(gitdir, ref), { force: true });
    }
    // The review that asked for this may have been aborted.
    const options = { cwd: "/", env: this.#host.env };
    const gc = [
      "-c",
      "gc.packRefs=false",
      "-c",
      "gc.auto=1000",
      "gc",
      "--auto",
      "--quiet",
      `--prune=${UNREFERENCED_FOR}`,
    ];
    for (const args of [["prune", `--expire=${UNREFERENCED_FOR}`], gc])
      await git([`--git-dir=${gitdir}`, ...args], options);
  }
}
