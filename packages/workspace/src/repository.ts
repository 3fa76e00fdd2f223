import { resolve } from "node:path";
import { errnoOf, Fault, isPath, messageOf } from "@veto/core";
import { type Commit, createMirror, GitError, Mirror, Resolver, type Tree } from "@veto/git";
import type { Cache } from "./cache/cache.ts";
import { isDiskFull } from "./cache/disk.ts";
import { CacheLost, type Entry } from "./cache/entry.ts";
import type { Leases } from "./cache/leases.ts";

/** A repository's mirror, and the other cache entries that one review holds for it. */
export interface Repository {
  mirror: Mirror;
  resolver: Resolver;
  leases: Leases;
}

export interface Snapshot {
  commit: Commit;
  tree: Tree;
}

export interface RepositoryRequest {
  tenant: string;
  repo: string;
  /** The host's variables, for git and its credentials. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal | undefined;
}

const MAX_STARTS = 5;

/** Does `work` with the repository's caches. If one of them is lost or damaged meanwhile, it starts over. */
export async function withRepository<Result>(
  cache: Cache,
  { tenant, repo, env, signal }: RepositoryRequest,
  work: (repository: Repository) => Promise<Result>,
): Promise<Result> {
  const address = isPath(repo) ? resolve(repo) : repo;
  for (let start = 1; ; start += 1) {
    const leases = cache.leases(tenant, address, signal);
    let held: { entry: Entry; mirror: Mirror } | undefined;
    try {
      const entry = leases.growing("mirror", createMirror);
      const mirror = new Mirror({ folder: entry.content, repo: address, env, signal });
      const resolver = new Resolver(mirror, (fetch) => leases.exclusively("mirror", fetch));
      held = { entry, mirror };
      const result = await work({ mirror, resolver, leases });
      if (resolver.fetched) cache.grew(() => mirror.tidy());
      leases.assertHeld();
      return result;
    } catch (error) {
      if (signal?.aborted) throw error;
      if (isDiskFull(cache.folder, error)) {
        cache.makeRoom();
        throw new Fault("internal_error", `the disk that holds the worker's caches is full: ${messageOf(error)}`);
      }
      if (!(await isWorthStartingOver(error, leases, held))) throw error;
      if (start === MAX_STARTS) {
        throw new Fault("checkout_mismatch", `no sound checkout could be kept in ${start} tries: ${messageOf(error)}`);
      }
    } finally {
      leases.release();
    }
  }
}

async function isWorthStartingOver(
  error: unknown,
  leases: Leases,
  held: { entry: Entry; mirror: Mirror } | undefined,
): Promise<boolean> {
  const gitFailed = error instanceof GitError || (error instanceof Fault && error.cause instanceof GitError);
  if (gitFailed && held?.entry.isHeld() && !(await held.mirror.isSound())) leases.discard(held.entry);
  // A deletion that is still under way can take a file before it takes the lease that would give it away.
  const vanished = error instanceof CacheLost || error instanceof GitError || errnoOf(error) === "ENOENT";
  return vanished || !leases.areIntact();
}
