import { resolve } from "node:path";
import { errnoOf, Fault, isPath, messageOf } from "@veto/core";
import { type Commit, checkGitVersion, createMirror, GitError, Mirror, Resolver, type Tree } from "@veto/git";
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
/** What git says of an object that is there and cannot be read, which a check of connectivity does not find. */
const CORRUPTION = /is corrupt|inflate|unable to unpack|is empty|hash mismatch|bad packed object|unresolved delta/;

/** Does `work` with the repository's caches. If one of them is lost or damaged meanwhile, it starts over. */
export async function withRepository<Result>(
  cache: Cache,
  { tenant, repo, env, signal }: RepositoryRequest,
  work: (repository: Repository) => Promise<Result>,
): Promise<Result> {
  const address = isPath(repo) ? resolve(repo) : repo;
  const doubts = { gitFailures: 0, isAfresh: false };
  for (let start = 1; ; start += 1) {
    const leases = cache.leases(tenant, address, signal);
    let held: { entry: Entry; mirror: Mirror } | undefined;
    try {
      const entry = leases.growing("mirror", createMirror);
      const mirror = new Mirror({ folder: entry.content, repo: address, env, signal });
      const resolver = new Resolver(mirror, (fetch) => leases.exclusively("mirror", fetch));
      held = { entry, mirror };
      const result = await work({ mirror, resolver, leases });
      leases.assertHeld();
      return result;
    } catch (error) {
      if (signal?.aborted) throw error;
      if (isDiskFull(cache.folder, error)) {
        cache.makeRoom();
        throw new Fault("internal_error", `the disk that holds the worker's caches is full: ${messageOf(error)}`);
      }
      const gitError = [error, error instanceof Fault && error.cause].find((each) => each instanceof GitError);
      if (gitError) await checkGitVersion(env).catch(ifFault);
      if (gitError && held?.entry.isHeld() && (await isSuspect(held.mirror, error, gitError, doubts)))
        leases.discard(held.entry);
      // A deletion that is still under way can take a file before it takes the lease that would give it away.
      const vanished = error instanceof CacheLost || error instanceof GitError || errnoOf(error) === "ENOENT";
      if (!vanished && leases.areIntact()) throw error;
      if (start === MAX_STARTS) {
        throw new Fault(
          "checkout_mismatch",
          `no intact checkout could be kept in ${start} attempts: ${messageOf(error)}`,
        );
      }
    } finally {
      const mirror = held?.mirror;
      if (mirror?.wasWritten) cache.grew(mirror.addedBytes, () => mirror.tidy());
      leases.release();
    }
  }
}

function ifFault(error: unknown): void {
  if (error instanceof Fault) throw error;
}

/**
 * Whether to drop the mirror and fetch afresh. Reading every object would take as long as that, so a sign of corruption
 * is enough, or git failing twice in the mirror itself. That happens once a review, since the repository may be the cause.
 */
async function isSuspect(
  mirror: Mirror,
  error: unknown,
  gitError: GitError,
  doubts: { gitFailures: number; isAfresh: boolean },
): Promise<boolean> {
  if (error === gitError) doubts.gitFailures += 1;
  if (doubts.isAfresh || (doubts.gitFailures < 2 && !CORRUPTION.test(gitError.message)))
    return !(await mirror.isSound());
  doubts.isAfresh = true;
  return true;
}
