// Gitea's API follows GitHub's closely enough for one reading of these answers.
import { z } from "zod";
import type { Comment, MergeAnswer, Pull, PullReview, RepositoryInfo } from "./contract.ts";
import { ForgeError } from "./http.ts";

export const timeMs = z.string().transform(Date.parse).pipe(z.number());

/** A deleted account is null. */
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? "ghost");

export const repositorySchema = z
  .object({
    full_name: z.string(),
    clone_url: z.string(),
    default_branch: z.string(),
    private: z.boolean(),
    allow_merge_commit: z.boolean().optional(),
    allow_merge_commits: z.boolean().optional(),
  })
  .transform(
    (repo): RepositoryInfo => ({
      name: repo.full_name,
      address: repo.clone_url,
      defaultBranch: repo.default_branch,
      isPrivate: repo.private,
      method: (repo.allow_merge_commit ?? repo.allow_merge_commits) === false ? "squash" : "merge",
    }),
  );

const side = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() });

export const pullSchema = z
  .object({
    number: z.int(),
    state: z.enum(["open", "closed"]),
    draft: z.boolean().default(false),
    title: z.string(),
    user: login,
    head: side,
    base: side,
    updated_at: z.string(),
    merged_at: z.string().nullish(),
    merge_commit_sha: z.string().nullish(),
  })
  .transform(
    ({ number, state, draft, title, user, head, base, updated_at, merged_at, merge_commit_sha }): Pull => ({
      number,
      state: merged_at ? "merged" : state,
      draft,
      title,
      author: user,
      head: head.sha,
      branch: base.ref,
      source: {
        repository: head.repo?.full_name,
        branch: head.ref,
        isFork: head.repo?.full_name !== base.repo?.full_name,
      },
      updatedAt: updated_at,
      landedAs: (merged_at && merge_commit_sha) || undefined,
    }),
  );

export const commentSchema = z
  .object({ id: z.int(), user: login, body: z.string().default(""), created_at: timeMs, updated_at: timeMs })
  .transform(
    ({ id, user, body, created_at, updated_at }): Comment => ({
      id,
      author: user,
      body,
      createdAtMs: created_at,
      updatedAtMs: updated_at,
    }),
  );

const STANCES = new Map<string, PullReview["stance"]>([
  ["APPROVED", "approves"],
  ["REQUEST_CHANGES", "rejects"],
  ["CHANGES_REQUESTED", "rejects"],
  ["COMMENT", "comments"],
  ["COMMENTED", "comments"],
]);

export const reviewsSchema = z
  .array(
    z.object({
      user: login,
      state: z.string(),
      commit_id: z.string().nullable(),
      body: z.string(),
      dismissed: z.boolean().optional(),
    }),
  )
  .transform((reviews) =>
    reviews.flatMap(({ user, state, commit_id, body, dismissed }): PullReview[] => {
      const stance = STANCES.get(state);
      return stance && commit_id && !dismissed ? [{ author: user, head: commit_id, stance, body }] : [];
    }),
  );

export const hooksSchema = z.array(z.object({ id: z.int(), config: z.object({ url: z.string().optional() }) }));

export const mayWriteSchema = z
  .object({ permission: z.string() })
  .transform(({ permission }) => ["write", "admin", "owner"].includes(permission));

export const parentsSchema = z.array(z.object({ sha: z.string() }).transform(({ sha }) => sha));

const REFUSALS = [400, 403, 405, 406, 409, 422, 423];

/** Any other failure leaves it unknown whether the merge took place, and is thrown. */
export function mergeAnswerOf(sent: Promise<unknown>, temporary: RegExp): Promise<MergeAnswer> {
  return sent.then(
    () => ({ merged: true }),
    (error: unknown) => {
      if (!(error instanceof ForgeError) || !REFUSALS.includes(error.status ?? 0)) throw error;
      return temporary.test(error.message) ? { later: error.message } : { refused: error.message };
    },
  );
}
