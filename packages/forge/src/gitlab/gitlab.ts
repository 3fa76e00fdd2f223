import { z } from "zod";
import { fileSchema, readMergeAnswer } from "../answers.ts";
import type { Forge, ForgeRepository } from "../contract.ts";
import { firstPresent, ifAbsent, ifStatus, remembered } from "../http.ts";
import {
  branchSchema,
  mergeRequestSchema,
  noteSchema,
  projectSchema,
  reviewsIn,
  username,
  versionsSchema,
} from "./answers.ts";
import { type GitLabClient, gitlabClient, PAGED, read } from "./client.ts";
import { gitlabGate } from "./gate.ts";
import { findUserId, isInGroup, LEVELS, readAccessLevel } from "./members.ts";
import { gitlabStatuses } from "./statuses.ts";

/** How far back a project's events are searched for pushes. */
const EVENT_PAGES = 5;

const namesSchema = z.array(z.object({ path_with_namespace: z.string() }).transform((one) => one.path_with_namespace));
const hooksSchema = z.array(z.object({ id: z.int(), url: z.string(), alert_status: z.string().default("executable") }));
const pushesSchema = z.array(
  z.object({ author_username: z.string(), push_data: z.object({ ref: z.string().nullable(), action: z.string() }) }),
);
const reviewersSchema = z.object({ reviewers: z.array(z.object({ id: z.int() })).nullish() });

export function openGitLab(url: string, token: string): Forge {
  const api = gitlabClient(url, token);
  const user = remembered(() => api.Users.showCurrentUser());
  const ownId = async (): Promise<number> => (await read(z.object({ id: z.int() }), user())).id;
  return {
    whoami: () => read(username, user()),
    async repositories(owner) {
      const live = { ...PAGED, archived: false, simple: true } as const;
      const inGroup = api.Groups.allProjects(owner, { ...live, includeSubgroups: true, withShared: false });
      return (
        (await read(namesSchema, inGroup).catch(ifAbsent)) ?? read(namesSchema, api.Users.allProjects(owner, live))
      );
    },
    repository: (name) => ({
      ...gitlabProject(api, name),
      ...gitlabStatuses(api, name),
      gate: gitlabGate(api, name, ownId),
      writeToken: async () => token,
    }),
  };
}

function gitlabProject(
  api: GitLabClient,
  project: string,
): Omit<ForgeRepository, "gate" | "writeToken" | "setStatus" | "showsStatus"> {
  const describe = () => read(projectSchema, api.Projects.show(project));
  const readNotes = (number: number) =>
    read(
      z.array(noteSchema),
      api.MergeRequestNotes.all(project, number, { ...PAGED, sort: "asc", orderBy: "created_at" }),
    );
  const readVersions = (number: number) => read(versionsSchema, api.MergeRequests.allDiffVersions(project, number));
  const hooksAt = async (url: string) =>
    (await read(hooksSchema, api.ProjectHooks.all(project, PAGED))).filter((hook) => hook.url === url);
  const removeHook = async (url: string): Promise<void> => {
    for (const { id } of await hooksAt(url)) await api.ProjectHooks.remove(project, id);
  };
  return {
    describe,
    async installHook(url, token) {
      await removeHook(url);
      const events = { pushEvents: true, mergeRequestsEvents: true, noteEvents: true, pipelineEvents: true };
      await api.ProjectHooks.add(project, url, { token, ...events });
    },
    removeHook,
    isHookDisabled: async (url) => !(await hooksAt(url)).some(({ alert_status }) => alert_status === "executable"),
    async role(login) {
      const id = await findUserId(api, login);
      const level = id === undefined ? LEVELS.none : await readAccessLevel(api, project, id);
      if (level >= LEVELS.developer) return level >= LEVELS.maintainer ? "maintain" : "write";
      return level > LEVELS.none ? "read" : "none";
    },
    async isBot(login) {
      const id = await findUserId(api, login);
      return (
        id !== undefined && (await read(z.object({ bot: z.boolean().optional() }), api.Users.show(id))).bot === true
      );
    },
    async isMember(login, group) {
      const id = await findUserId(api, login);
      return id !== undefined && isInGroup(api, id, group);
    },
    async branch(name) {
      const branch = await firstPresent([() => read(branchSchema, api.Branches.show(project, name))], describe);
      return branch && { tip: branch.commit.id, isProtected: branch.protected };
    },
    firstFile: (commit, paths) =>
      firstPresent(
        paths.map((path) => () => read(fileSchema, api.RepositoryFiles.show(project, path, commit))),
        describe,
      ),
    openPulls: () =>
      read(
        z.array(mergeRequestSchema),
        api.MergeRequests.all({ ...PAGED, projectId: project, state: "opened", sort: "asc" }),
      ),
    pull: (number) => firstPresent([() => read(mergeRequestSchema, api.MergeRequests.show(project, number))], describe),
    async contributors({ number, source }) {
      const since = (await readNotes(number)).filter(
        ({ system, comment }) => system && /^added \d+ /.test(comment.body),
      );
      const query = {
        ...PAGED,
        projectId: source.repository ?? project,
        action: "pushed",
        maxPages: EVENT_PAGES,
      } as const;
      const events = (await read(pushesSchema, api.Events.all(query)).catch(ifStatus(403, 404))) ?? [];
      const pushes = events.filter(({ push_data }) => push_data.ref === source.branch);
      // An earlier branch may have had the same name.
      const created = pushes.findIndex(({ push_data }) => push_data.action === "created");
      const own = created < 0 ? pushes : pushes.slice(0, created + 1);
      return [...since.map(({ comment }) => comment.author), ...own.map(({ author_username }) => author_username)];
    },
    comments: async (number) => (await readNotes(number)).flatMap(({ system, comment }) => (system ? [] : [comment])),
    reviews: async (number) => reviewsIn(await readNotes(number), await readVersions(number)),
    async requestReview({ number }, name) {
      // A group cannot be a reviewer.
      const id = name.includes("/") ? undefined : await findUserId(api, name);
      if (id === undefined) return;
      const { reviewers } = await read(reviewersSchema, api.MergeRequests.show(project, number));
      await api.MergeRequests.edit(project, number, { reviewerIds: [...(reviewers ?? []).map((one) => one.id), id] });
    },
    async isUnchangedSince({ number, head }, { createdAtMs }) {
      const [latest] = await readVersions(number);
      return latest?.head_commit_sha === head && latest.created_at < createdAtMs;
    },
    async putComment(number, body, id) {
      const notes = api.MergeRequestNotes;
      const answer = id === undefined ? notes.create(project, number, body) : notes.edit(project, number, id, { body });
      return (await read(noteSchema, answer)).comment;
    },
    retarget: async (number, targetBranch) => void (await api.MergeRequests.edit(project, number, { targetBranch })),
    async merge({ number, head, branch }, method) {
      const now = await read(mergeRequestSchema, api.MergeRequests.show(project, number));
      if (now.branch !== branch) return { refused: "it has a new base" };
      return readMergeAnswer(api.MergeRequests.merge(project, number, { sha: head, squash: method === "squash" }));
    },
  };
}
