import { z } from "zod";
import {
  accountsBehind,
  commentSchema,
  fileSchema,
  hooksSchema,
  isSameStatus,
  login,
  pullCommitsSchema,
  pullSchema,
  readMergeAnswer,
  repositorySchema,
  reviewsSchema,
  roleSchema,
  timeMs,
} from "../answers.ts";
import { type ForgeRepository, type Pull, STATUS_NAME } from "../contract.ts";
import { firstPresent, ifAbsent } from "../http.ts";
import type { RepositoryApi } from "./client.ts";
import { isInTeam } from "./members.ts";

const EVENTS = ["push", "status", "pull_request", "pull_request_review", "issue_comment", "merge_group"];
const GROUP_PREFIX = "heads/gh-readonly-queue/";
const GROUP_REF = /^refs\/heads\/gh-readonly-queue\/(.+)\/pr-(\d+)-([0-9a-f]{40})$/;

const branchSchema = z
  .object({ commit: z.object({ sha: z.string() }), protected: z.boolean() })
  .transform((branch) => ({ tip: branch.commit.sha, isProtected: branch.protected }));
const activitySchema = z.array(
  z.object({ after: z.string(), timestamp: timeMs, activity_type: z.string(), actor: login }),
);
const eventsSchema = z.array(z.object({ event: z.string(), created_at: timeMs }));
const refsSchema = z.array(z.object({ ref: z.string(), object: z.object({ sha: z.string() }) }));
const combinedSchema = z.object({
  statuses: z.array(
    z.object({
      context: z.string(),
      state: z.string(),
      description: z.string().nullish(),
      target_url: z.string().nullish(),
    }),
  ),
});

export function githubRepository(api: RepositoryApi): Omit<ForgeRepository, "gate" | "writeToken"> {
  const describe = () => api.call(repositorySchema, "GET ~");
  const find = <Schema extends z.ZodType>(schema: Schema, route: string, ...choices: object[]) =>
    firstPresent(
      choices.map((parameters) => () => api.call(schema, route, parameters)),
      describe,
    );
  const removeHook = async (url: string): Promise<void> => {
    for (const { id, config } of await api.list(hooksSchema, "GET ~/hooks")) {
      if (config.url === url) await api.send("DELETE ~/hooks/{hook_id}", { hook_id: id });
    }
  };
  /** The pushes to the pull request's branch, newest first. */
  async function readPushes({ source }: Pull): Promise<z.output<typeof activitySchema>> {
    if (source.repository === undefined) return [];
    const [owner, repo] = source.repository.split("/");
    const where = { owner, repo, ref: `refs/heads/${source.branch}` };
    const activity = (await api.list(activitySchema, "GET ~/activity", where).catch(ifAbsent)) ?? [];
    // An earlier branch may have had the same name.
    const created = activity.findIndex(({ activity_type }) => activity_type === "branch_creation");
    return created < 0 ? activity : activity.slice(0, created + 1);
  }
  return {
    describe,
    async installHook(url, secret) {
      await removeHook(url);
      const config = { url, secret, content_type: "json" };
      await api.send("POST ~/hooks", { name: "web", active: true, events: EVENTS, config });
    },
    removeHook,
    role: async (username) =>
      (await find(roleSchema, "GET ~/collaborators/{username}/permission", { username })) ?? "none",
    async isBot(username) {
      // An account that comments and is no user, such as Copilot, is an App.
      const user = await find(z.object({ type: z.string() }), "GET /users/{username}", { username });
      return user?.type !== "User";
    },
    isMember: (user, team) => isInTeam(api, user, team),
    branch: (branch) => find(branchSchema, "GET ~/branches/{branch}", { branch }),
    firstFile: (ref, paths) => find(fileSchema, "GET ~/contents/{+path}", ...paths.map((path) => ({ path, ref }))),
    openPulls: () => api.list(z.array(pullSchema), "GET ~/pulls", { state: "open", sort: "created", direction: "asc" }),
    pull: (pull_number) => find(pullSchema, "GET ~/pulls/{pull_number}", { pull_number }),
    async contributors(pull) {
      const commits = await api.list(pullCommitsSchema, "GET ~/pulls/{pull_number}/commits", {
        pull_number: pull.number,
      });
      return [...accountsBehind(commits), ...(await readPushes(pull)).map(({ actor }) => actor)];
    },
    comments: (issue_number) =>
      api.list(z.array(commentSchema), "GET ~/issues/{issue_number}/comments", { issue_number }),
    reviews: (pull_number) => api.list(reviewsSchema, "GET ~/pulls/{pull_number}/reviews", { pull_number }),
    requestReview({ number: pull_number }, name) {
      const [user, team] = name.split("/");
      const who = team ? { team_reviewers: [team] } : { reviewers: [user] };
      return api.send("POST ~/pulls/{pull_number}/requested_reviewers", { pull_number, ...who });
    },
    async isUnchangedSince(pull, { createdAtMs }) {
      const [push] = await readPushes(pull);
      const events = await api.list(eventsSchema, "GET ~/issues/{issue_number}/events", { issue_number: pull.number });
      const retargeted = events.some(
        ({ event, created_at }) => /base_(ref_)?change/.test(event) && created_at >= createdAtMs,
      );
      return push?.after === pull.head && push.timestamp < createdAtMs && !retargeted;
    },
    putComment: (issue_number, body, comment_id) =>
      comment_id === undefined
        ? api.call(commentSchema, "POST ~/issues/{issue_number}/comments", { issue_number, body })
        : api.call(commentSchema, "PATCH ~/issues/comments/{comment_id}", { comment_id, body }),
    setStatus: (sha, { state, description, url }) =>
      api.send("POST ~/statuses/{sha}", { sha, context: STATUS_NAME, state, description, target_url: url }),
    async showsStatus({ head: ref }, status) {
      const { statuses } = await api.call(combinedSchema, "GET ~/commits/{ref}/status", { ref, per_page: 100 });
      // The name of a status is caseless.
      return isSameStatus(
        statuses.find(({ context }) => context.toLowerCase() === STATUS_NAME),
        status,
      );
    },
    retarget: (pull_number, base) => api.send("PATCH ~/pulls/{pull_number}", { pull_number, base }),
    async merge({ number: pull_number, head: sha, branch }, merge_method) {
      const nowSchema = z.object({ base: z.object({ ref: z.string() }), stack: z.unknown().optional() });
      const { base, stack } = await api.call(nowSchema, "GET ~/pulls/{pull_number}", { pull_number });
      if (base.ref !== branch) return { refused: "it has a new base" };
      // Only the asynchronous route merges a pull request that is in one of GitHub's own stacks.
      const route = `PUT ~/pulls/{pull_number}/${stack ? "merge-async" : "merge"}`;
      return readMergeAnswer(api.send(route, { pull_number, sha, merge_method }));
    },
    async mergeGroups() {
      const refs = await api.call(refsSchema, "GET ~/git/matching-refs/{+ref}", { ref: GROUP_PREFIX });
      return refs.flatMap(({ ref, object }) => {
        const [, branch, number, base] = GROUP_REF.exec(ref) ?? [];
        return branch && base ? [{ head: object.sha, base, branch, number: Number(number) }] : [];
      });
    },
  };
}
