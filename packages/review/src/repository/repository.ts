import { resolve } from "node:path";
import { errnoOf, Fault, isPath, messageOf } from "@veto/core";
import { createMirror, GitError, Mirror, Resolver } from "@veto/git";
import { isDiskFull } from "../cache/disk.ts";
import { CacheLost, type Entry } from "../cache/entry.ts";
import type { Holdings } from "../cache/holdings.ts";
import { CallerError, type Review } from "../review.ts";

/** A repository's mirror, and the other cache entries that one review holds for it. */
export interface Repository {
  mirror: Mirror;
  resolver: Resolver;
  holdings: Holdings;
}

const MAX_STARTS = 5;

/** Does `work` with the repository's caches. If one of them is lost or damaged meanwhile, it starts over. */
export async function withRepository(
  review: Review,
  repo: string,
  work: (repository: Repository) => Promise<void>,
): Promise<void> {
  const { cache, options } = review.worker;
  const address = isPath(repo) ? resolve(repo) : repo;
  for (let start = 1; ; start += 1) {
    const holdings = cache.holdings(review.assignment.tenant, address, review.signal);
    let held: { entry: Entry; mirror: Mirror } | undefined;
    try {
      review.evidence.subject.repo = repo;
      review.enter("fetch");
      const entry = holdings.growing("mirror", createMirror);
      const mirror = new Mirror({ folder: entry.content, repo: address, env: options.env, signal: review.signal });
      const resolver = new Resolver(mirror, (fetch) => holdings.exclusively("mirror", fetch));
      held = { entry, mirror };
      await work({ mirror, resolver, holdings });
      if (resolver.fetched) cache.grew(() => mirror.tidy());
      return holdings.assertHeld();
    } catch (error) {
      if (review.signal?.aborted || error instanceof CallerError) throw error;
      if (isDiskFull(cache.folder, error)) {
        cache.makeRoom();
        throw new Fault("internal_error", `the disk that holds the worker's caches is full: ${messageOf(error)}`);
      }
      if (!(await isWorthStartingOver(error, holdings, held))) throw error;
      if (start === MAX_STARTS) {
        review.evidence.checks = [];
        throw new Fault("checkout_mismatch", `no sound checkout could be kept in ${start} tries: ${messageOf(error)}`);
      }
      review.startOver();
    } finally {
      holdings.release();
    }
  }
}

async function isWorthStartingOver(
  error: unknown,
  holdings: Holdings,
  held: { entry: Entry; mirror: Mirror } | undefined,
): Promise<boolean> {
  const gitFailed = error instanceof GitError || (error instanceof Fault && error.cause instanceof GitError);
  if (gitFailed && held?.entry.isHeld() && !(await held.mirror.isSound())) holdings.discard(held.entry);
  // A deletion that is still under way can take a file before it takes the lease that would give it away.
  const vanished = error instanceof CacheLost || error instanceof GitError || errnoOf(error) === "ENOENT";
  return vanished || !holdings.areIntact();
}
