// Gitea's API follows GitHub's closely enough for one reading of these answers.
import { z } from "zod";
import type { Comment, MergeAnswer, Pull, PullReview, RepositoryInfo, Role, Status } from "./contract.ts";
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
  })
  .transform(
    (repo): RepositoryInfo => ({
      name: repo.full_name,
      address: repo.clone_url,
      defaultBranch: repo.default_branch,
      isPrivate: repo.private,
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
    html_url: z.string().optional(),
    merged_at: z.string().nullish(),
    merge_commit_sha: z.string().nullish(),
  })
  .transform(
    ({ number, state, draft, title, user, head, base, updated_at, html_url, merged_at, merge_commit_sha }): Pull => ({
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
      url: html_url,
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
      id: z.int(),
      user: login,
      state: z.string(),
      commit_id: z.string().nullable(),
      body: z.string(),
      dismissed: z.boolean().optional(),
    }),
  )
  .transform((reviews) =>
    reviews.flatMap(({ id, user, state, commit_id, body, dismissed }): PullReview[] => {
      const stance = STANCES.get(state);
      const counts = stance && commit_id && (!dismissed || stance === "rejects");
      return counts ? [{ id, author: user, head: commit_id, stance, body }] : [];
    }),
  );

export const hooksSchema = z.array(z.object({ id: z.int(), config: z.object({ url: z.string().optional() }) }));

export const unarchivedSchema = z
  .array(z.object({ full_name: z.string(), archived: z.boolean().optional() }))
  .transform((repositories) => repositories.filter(({ archived }) => !archived).map(({ full_name }) => full_name));

export const roleSchema = z
  .object({ permission: z.string(), role_name: z.string().optional() })
  .transform(({ permission, role_name }): Role => {
    if (permission === "admin" || permission === "owner" || role_name === "maintain") return "maintain";
    return permission === "write" || permission === "read" ? permission : "none";
  });

/** A commit whose address belongs to no account has an empty object, or null. */
const account = z.object({ login: z.string().optional() }).nullish();

export const pullCommitsSchema = z.array(z.object({ sha: z.string(), author: account, committer: account }));

export function accountsBehind(commits: z.output<typeof pullCommitsSchema>): string[] {
  return commits.flatMap(({ author, committer }) => [author?.login || [], committer?.login || []].flat());
}

export const fileSchema = z
  .object({ content: z.string() })
  .transform(({ content }) => Buffer.from(content, "base64").toString());

export interface ShownStatus {
  state: string;
  description?: string | null | undefined;
  target_url?: string | null | undefined;
}

export function isSameStatus(shown: ShownStatus | undefined, { state, description, url = "" }: Status): boolean {
  return shown?.state === state && shown.description === description && (shown.target_url ?? "") === url;
}

/** GitLab answers 401 to an account that may not merge. */
const REFUSALS = [400, 401, 403, 405, 406, 409, 422, 423];

/** Any other failure leaves it unknown whether the merge took place, and is thrown. */
export function readMergeAnswer(sent: Promise<unknown>): Promise<MergeAnswer> {
  return sent.then(
    () => ({ merged: true }),
    (error: unknown) => {
      if (!(error instanceof ForgeError) || !REFUSALS.includes(error.status ?? 0)) throw error;
      return { refused: error.message };
    },
  );
}
