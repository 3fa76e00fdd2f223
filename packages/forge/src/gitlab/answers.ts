import { z } from "zod";
import { timeMs } from "../answers.ts";
import type { Pull, PullReview, RepositoryInfo } from "../contract.ts";

export const username = z.object({ username: z.string() }).transform((user) => user.username);

export const projectSchema = z
  .object({
    path_with_namespace: z.string(),
    http_url_to_repo: z.string(),
    default_branch: z.string(),
    visibility: z.string(),
  })
  .transform(
    (project): RepositoryInfo => ({
      name: project.path_with_namespace,
      address: project.http_url_to_repo,
      defaultBranch: project.default_branch,
      isPrivate: project.visibility !== "public",
    }),
  );

export const branchSchema = z.object({
  commit: z.object({ id: z.string() }),
  protected: z.boolean(),
  can_push: z.boolean().optional(),
});

export const mergeRequestSchema = z
  .object({
    iid: z.int(),
    state: z.enum(["opened", "locked", "closed", "merged"]),
    draft: z.boolean(),
    title: z.string(),
    author: username,
    // It is null until GitLab has made the first diff.
    sha: z.string().nullable(),
    target_branch: z.string(),
    source_branch: z.string(),
    target_project_id: z.int(),
    source_project_id: z.int().nullable(),
    updated_at: z.string(),
    web_url: z.string().optional(),
    merge_commit_sha: z.string().nullish(),
    squash_commit_sha: z.string().nullish(),
  })
  .transform((request): Pull => {
    const { state, sha, source_project_id } = request;
    return {
      number: request.iid,
      // `locked` lasts while a merge is under way.
      state: state === "opened" || state === "locked" ? "open" : state,
      draft: request.draft,
      title: request.title,
      author: request.author,
      head: sha ?? "",
      branch: request.target_branch,
      source: {
        repository: source_project_id?.toString(),
        branch: request.source_branch,
        isFork: source_project_id !== request.target_project_id,
      },
      updatedAt: request.updated_at,
      url: request.web_url,
      landedAs:
        state === "merged" ? (request.merge_commit_sha ?? request.squash_commit_sha ?? sha ?? undefined) : undefined,
    };
  });

export const noteSchema = z
  .object({
    id: z.int(),
    author: username,
    body: z.string(),
    system: z.boolean(),
    created_at: timeMs,
    updated_at: timeMs,
  })
  .transform(({ created_at, updated_at, system, ...rest }) => ({
    system,
    comment: { ...rest, createdAtMs: created_at, updatedAtMs: updated_at },
  }));
export type Note = z.output<typeof noteSchema>;

/** GitLab makes a version of the diff for each push and each change of target. Newest first. */
export const versionsSchema = z
  .array(z.object({ head_commit_sha: z.string(), created_at: timeMs }))
  .transform((versions) => versions.toSorted((one, other) => other.created_at - one.created_at));

const SYSTEM_STANCES = new Map<string, PullReview["stance"]>([
  ["approved this merge request", "approves"],
  ["requested changes", "rejects"],
]);

/** GitLab does not say which commit an approval is for, so a note counts for the version that stood when it was written. */
export function reviewsIn(notes: Note[], versions: z.output<typeof versionsSchema>): PullReview[] {
  let reviews: PullReview[] = [];
  for (const { system, comment } of notes) {
    const { id, author, body, createdAtMs, updatedAtMs } = comment;
    const head = versions.find(({ created_at }) => created_at < createdAtMs)?.head_commit_sha;
    const stance = system ? SYSTEM_STANCES.get(body) : "comments";
    // A reaction moves a note's time just as an edit does.
    const mayBeEdited = !system && updatedAtMs !== createdAtMs;
    if (head && stance) reviews.push({ id, author, head, stance, body: system ? "" : body, mayBeEdited });
    if (system && body === "unapproved this merge request") {
      reviews = reviews.filter((review) => review.author !== author || review.stance !== "approves");
    }
  }
  return reviews;
}
