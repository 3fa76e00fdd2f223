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
  unarchivedSchema,
} from "../answers.ts";
import { type Forge, type ForgeRepository, type Pull, STATUS_NAME } from "../contract.ts";
import { firstPresent, ifAbsent, parseAnswer, remembered } from "../http.ts";
import { branchSchema, isInTeam, readStatuses, timelineSchema } from "./answers.ts";
import { GiteaApi } from "./api.ts";
import { giteaGate } from "./gate.ts";

const EVENTS = [
  "push",
  "status",
  "pull_request",
  "pull_request_sync",
  "pull_request_comment",
  "pull_request_review",
  "issue_comment",
];
/** How far back a repository's activity is searched for pushes. */
const ACTIVITY_PAGES = 10;

const pushSchema = z.object({ commit_ids: z.array(z.string()).nullable() });
const activitySchema = z.array(z.object({ op_type: z.string(), act_user: login, content: z.string() }));
const userSchema = z.object({ id: z.int(), visibility: z.string() });
const searchSchema = z.object({ data: z.array(z.unknown()) });

export function openGitea(url: string, token: string): Forge {
  const api = new GiteaApi(url, token);
  const whoami = remembered(() => api.get(login, "/user"));
  return {
    whoami,
    repositories: (owner) => api.list(unarchivedSchema, `/users/${owner}/repos`),
    repository: (name) => ({
      ...giteaRepository(api, `/repos/${name}`),
      gate: giteaGate(api, name, whoami),
      writeToken: async () => token,
    }),
  };
}

function giteaRepository(api: GiteaApi, repo: string): Omit<ForgeRepository, "gate" | "writeToken"> {
  const describe = () => api.get(repositorySchema, repo);
  const find = <Schema extends z.ZodType>(schema: Schema, ...paths: string[]) =>
    firstPresent(
      paths.map((path) => () => api.get(schema, repo + path)),
      describe,
    );
  // This list and that of the comments come whole when no page is asked for.
  const timeline = (number: number) => api.get(timelineSchema, `${repo}/issues/${number}/timeline`);
  const removeHook = async (url: string): Promise<void> => {
    for (const { id, config } of await api.list(hooksSchema, `${repo}/hooks`)) {
      if (config.url === url) await api.send("DELETE", `${repo}/hooks/${id}`);
    }
  };
  const sendMerge = ({ number }: Pull, body: object) => api.send("POST", `${repo}/pulls/${number}/merge`, body);
  return {
    describe,
    async installHook(url, secret) {
      // An edit cannot change a hook's secret.
      await removeHook(url);
      const config = { url, secret, content_type: "json" };
      await api.send("POST", `${repo}/hooks`, { type: "gitea", active: true, events: EVENTS, config });
    },
    removeHook,
    role: async (user) => (await find(roleSchema, `/collaborators/${encodeURIComponent(user)}/permission`)) ?? "none",
    async isBot(name) {
      // No answer gives an account's type, but a search finds only people, and Gitea's own accounts have no positive id.
      const user = await api.get(userSchema, `/users/${encodeURIComponent(name)}`).catch(ifAbsent);
      if (!user || user.visibility === "private") return false;
      return (
        user.id <= 0 || (await api.get(searchSchema, `/users/search?uid=${user.id}`).catch(ifAbsent))?.data.length === 0
      );
    },
    isMember: (user, team) => isInTeam(api, user, team),
    async branch(name) {
      const branch = await find(branchSchema, `/branches/${encodeURIComponent(name)}`);
      return branch && { tip: branch.commit.id, isProtected: branch.protected };
    },
    firstFile: (commit, paths) => find(fileSchema, ...paths.map((path) => `/contents/${path}?ref=${commit}`)),
    openPulls: () => api.list(z.array(pullSchema), `${repo}/pulls?state=open&sort=oldest`),
    pull: (number) => find(pullSchema, `/pulls/${number}`),
    async contributors({ number, source }) {
      const commits = await api.list(
        pullCommitsSchema,
        `${repo}/pulls/${number}/commits?files=false&verification=false`,
      );
      const since = (await timeline(number)).filter(({ type }) => type === "pull_push");
      // The timeline credits the author with all that was pushed before the pull request was opened.
      const feed = source.repository && `/repos/${source.repository}/activities/feeds`;
      const activity = (feed && (await api.list(activitySchema, feed, ACTIVITY_PAGES).catch(ifAbsent))) || [];
      const before = activity.filter(
        ({ op_type, content }) => op_type === "commit_repo" && commits.some(({ sha }) => content.includes(sha)),
      );
      return [...accountsBehind(commits), ...since.map(({ user }) => user), ...before.map(({ act_user }) => act_user)];
    },
    comments: (number) => api.get(z.array(commentSchema), `${repo}/issues/${number}/comments`),
    reviews: (number) => api.list(reviewsSchema, `${repo}/pulls/${number}/reviews`),
    async requestReview({ number }, name) {
      const [user, team] = name.split("/");
      const body = team ? { team_reviewers: [team] } : { reviewers: [user] };
      await api.send("POST", `${repo}/pulls/${number}/requested_reviewers`, body);
    },
    async isUnchangedSince({ number, head }, comment) {
      const moves = (await timeline(number)).filter(
        ({ type }) => type === "pull_push" || type === "change_target_branch",
      );
      // A push is recorded some time after it took place, so the last record must also name this head.
      const push = moves.findLast(({ type }) => type === "pull_push");
      const pushed = push && parseAnswer(pushSchema, JSON.parse(push.body)).commit_ids?.at(-1);
      return pushed === head && moves.every(({ id }) => id < comment.id);
    },
    async putComment(number, body, id) {
      const [method, path] = id === undefined ? ["POST", `${number}/comments`] : ["PATCH", `comments/${id}`];
      return parseAnswer(commentSchema, await api.send(method, `${repo}/issues/${path}`, { body }));
    },
    async setStatus(head, { state, description, url }) {
      await api.send("POST", `${repo}/statuses/${head}`, { context: STATUS_NAME, state, description, target_url: url });
    },
    showsStatus: async ({ head }, status) =>
      isSameStatus((await readStatuses(api, repo, head, STATUS_NAME)).get(STATUS_NAME), status),
    retarget: async (number, base) => void (await api.send("PATCH", `${repo}/pulls/${number}`, { base })),
    merge: (pull) => readMergeAnswer(sendMerge(pull, { Do: "fast-forward-only", head_commit_id: pull.head })),
    async markMerged(pull, commit) {
      const { allow_manual_merge } = await api.get(z.object({ allow_manual_merge: z.boolean() }), repo);
      if (!allow_manual_merge) await api.send("PATCH", repo, { has_pull_requests: true, allow_manual_merge: true });
      await sendMerge(pull, { Do: "manually-merged", MergeCommitID: commit });
    },
  };
}
