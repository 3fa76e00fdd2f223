import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, mkdirSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { Fault, localPathOf, named, type Rules } from "@veto/core";
import {
  assumeUnchanged,
  describeObjects,
  GitError,
  isBlob,
  type LfsPointer,
  leavesOf,
  lfsPointersOf,
  type Mirror,
  MODES,
  OutputTooLarge,
  obtainLfsObjects,
  readConfig,
  readTree,
  resolveAddress,
  submodulesOf,
  type Tree,
  writeSubmodule,
} from "@veto/git";
import { findProgram } from "@veto/installation";
import { removeTree } from "@veto/sandbox";
import { z } from "zod";
import type { Repository } from "../repository.ts";
import { absent, tooLarge, unusable } from "./missing.ts";
import { assertAllowed, assertUsable, type OtherRepositories, type Source } from "./sources.ts";

/** What a layer of submodules and LFS files holds, and where that came from. */
export const listingSchema = z.object({
  sources: z.array(z.object({ what: z.string(), repo: z.string() })),
  /** The commits and LFS objects that were pointed at. */
  ids: z.array(z.string()),
  files: z.array(z.tuple([z.string().describe("path"), z.string().describe("mode"), z.string().describe("hash")])),
});
export type Listing = z.infer<typeof listingSchema>;

export interface ContentOptions {
  repository: Repository;
  rules: Rules;
  others: OtherRepositories;
}

interface Pinned extends Source {
  path: string;
  hash: string;
  /** It is read from a clone, which may simply not have fetched the commit. */
  isClone: boolean;
}

/** A few commits that point at each other can name millions. */
const MAX_SUBMODULES = 500;
const BLOCK_BYTES = 4096;

/** Writes what one tree points at into an empty folder. Throws Missing, or a Fault. */
export class ContentWriter {
  readonly #options: ContentOptions;
  readonly #root: string;
  readonly #sources = new Map<string, Source>();
  readonly #ids = new Set<string>();
  readonly #files = new Map<string, [mode: string, hash: string]>();
  /** By what takes them, so that a part which is written again after a damaged cache counts once. */
  readonly #bytes = new Map<string, number>();

  constructor(options: ContentOptions, root: string) {
    this.#options = options;
    this.#root = root;
  }

  async write(tree: Tree): Promise<Listing> {
    const { repository } = this.#options;
    await this.#writeLfs(repository, tree, "");
    const pinned = await this.#pinnedBy(repository.mirror, tree, "");
    for (const submodule of pinned) {
      if (pinned.length > MAX_SUBMODULES) throw tooLarge(`there are more than ${MAX_SUBMODULES} submodules`);
      await this.#admit(submodule);
      pinned.push(...(await this.#options.others.open(submodule.repo, (own) => this.#writeSubmodule(own, submodule))));
    }
    const files = Array.from(this.#files, ([path, [mode, hash]]): Listing["files"][number] => [path, mode, hash]);
    return { sources: [...this.#sources.values()], ids: [...this.#ids], files };
  }

  async #pinnedBy(mirror: Mirror, tree: Tree, prefix: string): Promise<Pinned[]> {
    const submodules = this.#options.rules.submodules ? await submodulesOf(mirror, tree) : [];
    if (!submodules) throw unusable(`${named([`${prefix}.gitmodules`])} is malformed`);
    return submodules.flatMap(({ path, hash, url }) => {
      if (url === undefined) return [];
      const source = { what: `the submodule ${named([prefix + path])}`, repo: resolveAddress(url, mirror.repo) };
      assertUsable(source, mirror.repo);
      const clone = cloneInPlaceOf(source.repo, mirror.repo, path);
      return { ...source, repo: clone ?? source.repo, path: prefix + path, hash, isClone: clone !== undefined };
    });
  }

  /** Returns the submodules that it has itself. */
  async #writeSubmodule(repository: Repository, { what, path, hash, isClone }: Pinned): Promise<Pinned[]> {
    const { mirror, resolver } = repository;
    const [commit] = await resolver.commits([hash]).catch((error: unknown) => {
      if (!(error instanceof Fault)) throw error;
      const message = `${what}: ${error.message}`;
      // A cause means that the fetch broke off, and not that the server said no.
      const isAbsent = error.code === "commit_missing" && !error.cause && !isClone && !mirror.shallow;
      throw isAbsent ? absent(message, [hash]) : new Fault(error.code, message, { cause: error.cause });
    });
    const tree = await readTree(mirror, commit.tree).catch((error: unknown) => {
      throw error instanceof OutputTooLarge ? tooLarge(`${what} names more files than can be listed`) : error;
    });
    if (tree.unsafePaths.length > 0)
      throw unusable(`a checkout of ${what} cannot safely contain ${named(tree.unsafePaths)}`);
    const blobs = leavesOf(tree).filter(isBlob);
    const sizes = await describeObjects(
      mirror,
      blobs.map(({ hash }) => hash),
    );
    this.#reserve(`files of ${path}`, sizes);
    const folder = join(this.#root, path);
    await removeTree(folder);
    const index = await writeSubmodule(mirror, commit, tree, folder);
    this.#ids.add(hash);
    for (const blob of blobs) this.#files.set(`${path}/${blob.path}`, [blob.mode, blob.hash]);
    await assumeUnchanged(mirror, index, await this.#writeLfs(repository, tree, `${path}/`));
    return this.#pinnedBy(mirror, tree, `${path}/`);
  }

  async #writeLfs({ mirror, leases }: Repository, tree: Tree, prefix: string): Promise<LfsPointer[]> {
    const scratch = (): string => leases.draft().content;
    const pointers = this.#options.rules.lfs ? await lfsPointersOf(mirror, tree, scratch) : [];
    if (pointers.length === 0) return [];
    this.#reserve(`LFS of ${prefix}`, pointers);
    const url = await this.#lfsServerOf(mirror, tree, prefix);
    const program = (): string => gitLfs(this.#options.others.env);
    const objects = await obtainLfsObjects(mirror, pointers, { url, program, scratch });
    if (objects.absent.length > 0) {
      const message = `${mirror.repo} lacks the Git LFS content of ${named(objects.absent.map(({ path }) => prefix + path))}`;
      if (objects.isClone) throw new Fault("commit_missing", `${message}: run \`git lfs fetch --all\` there`);
      throw absent(
        message,
        objects.absent.map(({ oid }) => oid),
      );
    }
    for (const pointer of pointers) {
      const from = objects.pathOf(pointer);
      if (!(await copyObject(from, pointer, join(this.#root, prefix)))) {
        const message = `the Git LFS content of ${named([prefix + pointer.path])} is corrupt`;
        if (!from.startsWith(mirror.folder)) throw new Fault("commit_missing", `${mirror.repo}: ${message}`);
        rmSync(from, { force: true });
        throw new GitError(message);
      }
      this.#ids.add(pointer.oid);
      this.#files.set(prefix + pointer.path, [pointer.mode, pointer.hash]);
    }
    return pointers;
  }

  async #lfsServerOf(mirror: Mirror, tree: Tree, prefix: string): Promise<string | undefined> {
    const file = named([`${prefix}.lfsconfig`]);
    const config = await readConfig(mirror, tree, ".lfsconfig");
    if (!config) throw unusable(`${file} is malformed`);
    const stated = config.get("lfs.url") || config.get("remote.origin.lfsurl");
    if (!stated) return undefined;
    const url = resolveAddress(stated, mirror.repo);
    const source = { what: `the LFS server in ${file}`, repo: url.replace(/\/info\/lfs\/?$/, "") };
    assertUsable(source, mirror.repo);
    await this.#admit(source);
    return url;
  }

  async #admit({ what, repo }: Source): Promise<void> {
    await assertAllowed({ what, repo }, this.#options);
    this.#sources.set(repo, { what, repo });
  }

  /** The layer is written outside the sandbox, so the limit is checked before a byte is. */
  #reserve(part: string, files: readonly { size: number }[]): void {
    this.#bytes.set(
      part,
      files.reduce((sum, { size }) => sum + Math.max(size, BLOCK_BYTES), 0),
    );
    const { disk_mb } = this.#options.rules.limits;
    if ([...this.#bytes.values()].reduce((sum, bytes) => sum + bytes) > disk_mb * 2 ** 20) {
      throw tooLarge(`the submodules and Git LFS files take more than the ${disk_mb} MB of limits.disk_mb`);
    }
  }
}

/** A working copy seldom has its neighbours beside it, as it does on the server, but it has their clones inside it. */
function cloneInPlaceOf(address: string, parent: string, path: string): string | undefined {
  const [wanted, workingCopy] = [localPathOf(address), localPathOf(parent)];
  if (wanted === undefined || workingCopy === undefined || [wanted, `${wanted}.git`].some(existsSync)) return undefined;
  return existsSync(join(workingCopy, path, ".git")) ? join(workingCopy, path) : undefined;
}

function gitLfs(env: NodeJS.ProcessEnv): string {
  const program = findProgram("git-lfs", env);
  if (program) return program;
  throw new Fault("toolchain_missing", "the tree has Git LFS files: install git-lfs on the worker, or set lfs: false");
}

/** Says whether the content is what the pointer names. */
async function copyObject(from: string, { key, mode, oid, size }: LfsPointer, root: string): Promise<boolean> {
  const inRoot = (path: string): Buffer => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);
  mkdirSync(inRoot(posix.dirname(key)), { recursive: true });
  const hash = createHash("sha256");
  await pipeline(
    size === 0 ? [] : createReadStream(from, { end: size - 1, highWaterMark: 2 ** 20 }),
    async function* (chunks: AsyncIterable<Buffer> | Iterable<Buffer>) {
      for await (const chunk of chunks) {
        hash.update(chunk);
        yield chunk;
      }
    },
    createWriteStream(inRoot(key), { mode: mode === MODES.executable ? 0o777 : 0o666 }),
  );
  return hash.digest("hex") === oid;
}
