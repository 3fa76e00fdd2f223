import { z } from "zod";
import {
  commentSchema,
  hooksSchema,
  login,
  mayWriteSchema,
  mergeAnswerOf,
  parentsSchema,
  pullSchema,
  repositorySchema,
  reviewsSchema,
} from "../answers.ts";
import { type Forge, type ForgeRepository, STATUS_NAME } from "../contract.ts";
import { ifAbsent, parseAnswer } from "../http.ts";
import { treeHash } from "../tree-hash.ts";
import { GiteaApi } from "./api.ts";

const EVENTS = [
  "push",
  "pull_request",
  "pull_request_sync",
  "pull_request_comment",
  "pull_request_review",
  "issue_comment",
];

const branchSchema = z
  .object({ commit: z.object({ id: z.string() }), protected: z.boolean() })
  .transform((branch) => ({ tip: branch.commit.id, isProtected: branch.protected }));
const treeSchema = z.object({
  total_count: z.int(),
  tree: z.array(z.object({ path: z.string(), mode: z.string(), sha: z.string() })).nullable(),
});
const timelineSchema = z.array(z.object({ id: z.int(), type: z.string(), body: z.string() })).nullable();
const pushSchema = z.object({ commit_ids: z.array(z.string()).nullable() });

export function openGitea(url: string, token: string): Forge {
  const api = new GiteaApi(url, token);
  return { whoami: () => api.get(login, "/user"), repository: (name) => giteaRepository(api, `/repos/${name}`) };
}

function giteaRepository(api: GiteaApi, repo: string): ForgeRepository {
  const hooksAt = async (url: string) =>
    (await api.list(hooksSchema, `${repo}/hooks`)).filter(({ config }) => config.url === url);
  const removeHook = async (url: string): Promise<void> => {
    for (const { id } of await hooksAt(url)) await api.send("DELETE", `${repo}/hooks/${id}`);
  };
  const treeOf = async (hash: string): Promise<string> => {
    const entries = [];
    for (let page = 1; ; page += 1) {
      const { tree, total_count } = await api.get(treeSchema, `${repo}/git/trees/${hash}?page=${page}`);
      entries.push(...(tree ?? []).map(({ path, mode, sha }) => ({ name: path, mode, hash: sha })));
      if (!tree?.length || entries.length >= total_count) return treeHash(entries);
    }
  };
  return {
    describe: () => api.get(repositorySchema, repo),
    async installHook(url, secret) {
      // An edit cannot change a hook's secret.
      await removeHook(url);
      const config = { url, secret, content_type: "json" };
      await api.send("POST", `${repo}/hooks`, { type: "gitea", active: true, events: EVENTS, config });
    },
    removeHook,
    mayWrite: async (user) =>
      (await api.get(mayWriteSchema, `${repo}/collaborators/${encodeURIComponent(user)}/permission`).catch(ifAbsent)) ??
      false,
    branch: (name) => api.get(branchSchema, `${repo}/branches/${encodeURIComponent(name)}`).catch(ifAbsent),
    async commit(hash) {
      const path = `${repo}/git/commits/${hash}?stat=false&files=false&verification=false`;
      const [{ parents }, tree] = await Promise.all([
        api.get(z.object({ parents: parentsSchema }), path),
        treeOf(hash),
      ]);
      return { parents, tree };
    },
    openPulls: () => api.list(z.array(pullSchema), `${repo}/pulls?state=open&sort=oldest`),
    pull: (number) => api.get(pullSchema, `${repo}/pulls/${number}`).catch(ifAbsent),
    // This list and the timeline come whole when no page is asked for.
    comments: (number) => api.get(z.array(commentSchema), `${repo}/issues/${number}/comments`),
    reviews: (number) => api.list(reviewsSchema, `${repo}/pulls/${number}/reviews`),
    async isUnchangedSince({ number, head }, comment) {
      const events = (await api.get(timelineSchema, `${repo}/issues/${number}/timeline`)) ?? [];
      const moves = events.filter(({ type }) => type === "pull_push" || type === "change_target_branch");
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
    merge: ({ number, head }, method) =>
      mergeAnswerOf(
        api.send("POST", `${repo}/pulls/${number}/merge`, { Do: method, head_commit_id: head }),
        /try again later|out of date|already merged/i,
      ),
  };
}
