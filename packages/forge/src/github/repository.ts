import type { Octokit } from "@octokit/rest";
import { z } from "zod";
import {
  commentSchema,
  hooksSchema,
  mayWriteSchema,
  mergeAnswerOf,
  parentsSchema,
  pullSchema,
  repositorySchema,
  reviewsSchema,
  timeMs,
} from "../answers.ts";
import { type ForgeRepository, STATUS_NAME } from "../contract.ts";
import { ifAbsent, parseAnswer } from "../http.ts";

const EVENTS = ["push", "pull_request", "pull_request_review", "issue_comment", "merge_group"];
const PER_PAGE = 100;
const GROUP_PREFIX = "heads/gh-readonly-queue/";
const GROUP_REF = /^refs\/heads\/gh-readonly-queue\/(.+)\/pr-(\d+)-[0-9a-f]+$/;

const branchSchema = z
  .object({ commit: z.object({ sha: z.string() }), protected: z.boolean() })
  .transform((branch) => ({ tip: branch.commit.sha, isProtected: branch.protected }));
const commitSchema = z.object({
  parents: parentsSchema,
  tree: z.object({ sha: z.string() }).transform(({ sha }) => sha),
});
const activitySchema = z.array(z.object({ after: z.string(), timestamp: timeMs }));
const eventsSchema = z.array(z.object({ event: z.string(), created_at: timeMs }));
const refsSchema = z.array(z.object({ ref: z.string(), object: z.object({ sha: z.string() }) }));

export function placeOf(name: string): { owner: string; repo: string } {
  const [owner = "", repo = ""] = name.split("/");
  return { owner, repo };
}

export function githubRepository(name: string, client: () => Promise<Octokit>): ForgeRepository {
  const place = placeOf(name);
  const call = async <Schema extends z.ZodType>(schema: Schema, route: string, parameters = {}) =>
    parseAnswer(schema, (await (await client()).request(routeOf(route), { ...place, ...parameters })).data);
  const send = (route: string, parameters: object) => call(z.unknown(), route, parameters);
  const list = async <Schema extends z.ZodType>(schema: Schema, route: string, parameters = {}) =>
    parseAnswer(
      schema,
      await (await client()).paginate(routeOf(route), { ...place, ...parameters, per_page: PER_PAGE }),
    );
  const removeHook = async (url: string): Promise<void> => {
    for (const { id, config } of await list(hooksSchema, "GET /hooks")) {
      if (config.url === url) await send("DELETE /hooks/{hook_id}", { hook_id: id });
    }
  };
  return {
    describe: () => call(repositorySchema, "GET "),
    async installHook(url, secret) {
      await removeHook(url);
      await send("POST /hooks", {
        name: "web",
        active: true,
        events: EVENTS,
        config: { url, secret, content_type: "json" },
      });
    },
    removeHook,
    mayWrite: async (username) =>
      (await call(mayWriteSchema, "GET /collaborators/{username}/permission", { username }).catch(ifAbsent)) ?? false,
    branch: (branch) => call(branchSchema, "GET /branches/{branch}", { branch }).catch(ifAbsent),
    commit: (commit_sha) => call(commitSchema, "GET /git/commits/{commit_sha}", { commit_sha }),
    openPulls: () => list(z.array(pullSchema), "GET /pulls", { state: "open", sort: "created", direction: "asc" }),
    pull: (pull_number) => call(pullSchema, "GET /pulls/{pull_number}", { pull_number }).catch(ifAbsent),
    comments: (issue_number) => list(z.array(commentSchema), "GET /issues/{issue_number}/comments", { issue_number }),
    reviews: (pull_number) => list(reviewsSchema, "GET /pulls/{pull_number}/reviews", { pull_number }),
    async isUnchangedSince({ number, head, source }, { createdAtMs }) {
      if (source.repository === undefined) return false;
      const where = { ...placeOf(source.repository), ref: `refs/heads/${source.branch}`, per_page: 1 };
      const [push] = (await call(activitySchema, "GET /activity", where).catch(ifAbsent)) ?? [];
      const events = await list(eventsSchema, "GET /issues/{issue_number}/events", { issue_number: number });
      const retargeted = events.some(
        ({ event, created_at }) => /base_(ref_)?change/.test(event) && created_at >= createdAtMs,
      );
      return push?.after === head && push.timestamp < createdAtMs && !retargeted;
    },
    putComment: (issue_number, body, comment_id) =>
      comment_id === undefined
        ? call(commentSchema, "POST /issues/{issue_number}/comments", { issue_number, body })
        : call(commentSchema, "PATCH /issues/comments/{comment_id}", { comment_id, body }),
    async setStatus(sha, { state, description, url }) {
      await send("POST /statuses/{sha}", { sha, context: STATUS_NAME, state, description, target_url: url });
    },
    merge: ({ number, head }, method) =>
      mergeAnswerOf(
        send("PUT /pulls/{pull_number}/merge", { pull_number: number, sha: head, merge_method: method }),
        /branch was modified|already in progress|is not mergeable/i,
      ),
    async mergeGroups() {
      const refs = await call(refsSchema, "GET /git/matching-refs/{+ref}", { ref: GROUP_PREFIX });
      return refs.flatMap(({ ref, object }) => {
        const [, branch, number] = GROUP_REF.exec(ref) ?? [];
        return branch ? [{ head: object.sha, branch, number: Number(number) }] : [];
      });
    },
  };
}

function routeOf(route: string): string {
  return route.replace(" ", " /repos/{owner}/{repo}");
}
