import { posix } from "node:path";
import { Fault, isPath, localPathOf, normalizeRepo, type Rules, repoSchema, stepsOf } from "@veto/core";
import type { Repository } from "../repository.ts";
import { unusable } from "./missing.ts";

/** How a review reaches the other repositories that its trees point at. */
export interface OtherRepositories {
  open<Result>(repo: string, work: (repository: Repository) => Promise<Result>): Promise<Result>;
  whyNotToFetch(repo: string): Promise<string | undefined>;
  /** The host's variables, where git-lfs is looked for. */
  env: NodeJS.ProcessEnv;
}

/** An address that a tree names. `what` says where, such as "the submodule vendor/lib". */
export interface Source {
  what: string;
  repo: string;
}

/** Whoever can push to a remote repository must not be able to name a folder of the worker. */
export function assertUsable({ what, repo }: Source, parent: string): void {
  const [issue] = repoSchema.safeParse(repo).error?.issues ?? [];
  if (issue) throw unusable(`the address of ${what} cannot be used: ${issue.message}`);
  if (isPath(repo) && !repo.startsWith("/")) throw unusable(`the address of ${what} must start with ./, ../ or /`);
  if (localPathOf(repo) !== undefined && localPathOf(parent) === undefined) {
    throw unusable(`the address of ${what} is a folder, though its repository is on a server`);
  }
}

/** Asked for each review, since the cache outlives a change to the lists. */
export async function assertAllowed(
  { what, repo }: Source,
  { others, rules, repository }: { others: OtherRepositories; rules: Rules; repository: Repository },
): Promise<void> {
  // One repository has many addresses, so its name alone decides.
  const nameOf = (address: string): string => posix.basename(normalizeRepo(address)).toLowerCase();
  const holdsHeldOut = stepsOf(rules).some(
    ({ held_out }) => held_out && nameOf(held_out.repo ?? repository.mirror.repo) === nameOf(repo),
  );
  const refusal = holdsHeldOut ? `${repo} may contain the held-out tests` : await others.whyNotToFetch(repo);
  if (refusal) throw new Fault("repo_unreachable", `${what} is not fetched: ${refusal}`);
}
