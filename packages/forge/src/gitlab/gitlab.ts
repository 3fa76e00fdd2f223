import { z } from "zod";
import { mergeAnswerOf } from "../answers.ts";
import { type Forge, type ForgeRepository, STATUS_NAME } from "../contract.ts";
import { ForgeError, ifAbsent, parseAnswer } from "../http.ts";
import { treeHash } from "../tree-hash.ts";
import { mergeRequestSchema, noteSchema, projectSchema, reviewsIn, username, versionsSchema } from "./answers.ts";
import { type GitLabClient, gitlabClient } from "./client.ts";

const DEVELOPER = 30;
const PAGED = { perPage: 100 };
const STATES = { pending: "pending", success: "success", failure: "failed", error: "failed" } as const;

const branchSchema = z
  .object({ commit: z.object({ id: z.string() }), protected: z.boolean() })
  .transform(({ commit, protected: isProtected }) => ({ tip: commit.id, isProtected }));
const treeSchema = z.array(z.object({ id: z.string(), name: z.string(), mode: z.string() }));

async function read<Schema extends z.ZodType>(schema: Schema, answer: Promise<unknown>): Promise<z.output<Schema>> {
  return parseAnswer(schema, await answer);
}

export function openGitLab(url: string, token: string): Forge {
  const api = gitlabClient(url, token);
  return { whoami: () => read(username, api.Users.showCurrentUser()), repository: (name) => gitlabProject(api, name) };
}

function gitlabProject(api: GitLabClient, project: string): ForgeRepository {
  const notesOf = (number: number) =>
    read(
      z.array(noteSchema),
      api.MergeRequestNotes.all(project, number, { ...PAGED, sort: "asc", orderBy: "created_at" }),
    );
  const versionsOf = (number: number) => read(versionsSchema, api.MergeRequests.allDiffVersions(project, number));
  const removeHook = async (url: string): Promise<void> => {
    const hooks = await read(z.array(z.object({ id: z.int(), url: z.string() })), api.ProjectHooks.all(project, PAGED));
    for (const hook of hooks) if (hook.url === url) await api.ProjectHooks.remove(project, hook.id);
  };
  return {
    describe: () => read(projectSchema, api.Projects.show(project)),
    async installHook(url, token) {
      await removeHook(url);
      await api.ProjectHooks.add(project, url, {
        token,
        pushEvents: true,
        mergeRequestsEvents: true,
        noteEvents: true,
      });
    },
    removeHook,
    async mayWrite(login) {
      const [user] = await read(z.array(z.object({ id: z.int() })), api.Users.all({ username: login }));
      if (!user) return false;
      const answer = api.ProjectMembers.show(project, user.id, { includeInherited: true });
      const member = await read(z.object({ access_level: z.int() }), answer).catch(ifAbsent);
      return (member?.access_level ?? 0) >= DEVELOPER;
    },
    branch: (name) => read(branchSchema, api.Branches.show(project, name)).catch(ifAbsent),
    async commit(hash) {
      const [{ parent_ids }, entries] = await Promise.all([
        read(z.object({ parent_ids: z.array(z.string()) }), api.Commits.show(project, hash)),
        read(treeSchema, api.Repositories.allRepositoryTrees(project, { ...PAGED, ref: hash })),
      ]);
      return { parents: parent_ids, tree: treeHash(entries.map(({ id, ...entry }) => ({ ...entry, hash: id }))) };
    },
    openPulls: () =>
      read(
        z.array(mergeRequestSchema),
        api.MergeRequests.all({ ...PAGED, projectId: project, state: "opened", sort: "asc" }),
      ),
    pull: (number) => read(mergeRequestSchema, api.MergeRequests.show(project, number)).catch(ifAbsent),
    comments: async (number) => (await notesOf(number)).flatMap(({ system, comment }) => (system ? [] : [comment])),
    reviews: async (number) => reviewsIn(await notesOf(number), await versionsOf(number)),
    async isUnchangedSince({ number, head }, { createdAtMs }) {
      const [latest] = await versionsOf(number);
      return latest?.head_commit_sha === head && latest.created_at < createdAtMs;
    },
    async putComment(number, body, id) {
      const notes = api.MergeRequestNotes;
      const answer = id === undefined ? notes.create(project, number, body) : notes.edit(project, number, id, { body });
      return (await read(noteSchema, answer)).comment;
    },
    async setStatus(head, { state, description, url }, pull) {
      // A fork's commit is on no branch of this project.
      const ref = pull?.source.isFork ? `refs/merge-requests/${pull.number}/head` : pull?.source.branch;
      const fields = { name: STATUS_NAME, description, ...(url && { targetUrl: url }), ...(ref && { ref }) };
      await api.Commits.editStatus(project, head, STATES[state], fields).catch((error: unknown) => {
        const isRepeat = state === "pending" && error instanceof ForgeError && /from :pending/.test(error.message);
        if (!isRepeat) throw error;
      });
    },
    merge: ({ number, head }, method) =>
      mergeAnswerOf(
        api.MergeRequests.merge(project, number, { sha: head, squash: method === "squash" }),
        /SHA does not match|cannot be merged/i,
      ),
  };
}
