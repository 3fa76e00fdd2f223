// GitLab has no required status, only a pipeline that must succeed. So the status has to be in the merge request's own
// pipeline: anywhere else it makes a second one, and whichever is newer hides the other.
import { z } from "zod";
import { isSameStatus } from "../answers.ts";
import { type ForgeRepository, type Pull, STATUS_NAME, type Status } from "../contract.ts";
import { ForgeError, ifStatus } from "../http.ts";
import { type GitLabClient, PAGED, read } from "./client.ts";

const STATES = { pending: "pending", success: "success", failure: "failed", error: "failed" } as const;

const headPipelineSchema = z.object({
  head_pipeline: z.object({ id: z.int(), project_id: z.int(), sha: z.string(), ref: z.string() }).nullish(),
});
const statusesSchema = z.array(
  z.object({ id: z.int(), status: z.string(), description: z.string().nullish(), target_url: z.string().nullish() }),
);

interface Place {
  project: string | number;
  sha: string;
  where: { ref?: string; pipelineId?: number };
}

export function gitlabStatuses(api: GitLabClient, project: string): Pick<ForgeRepository, "setStatus" | "showsStatus"> {
  /** Where the status belongs, and then where it goes if Veto's account has no access to that, as in a fork. */
  async function findPlaces(pull: Pull): Promise<[Place, Place?]> {
    const { number, head, source } = pull;
    const ref = source.isFork ? `refs/merge-requests/${number}/head` : source.branch;
    const plain = { project, sha: head, where: { ref } };
    const { head_pipeline: pipeline } = await read(headPipelineSchema, api.MergeRequests.show(project, number));
    if (!pipeline || !(await isPipelineOf(head, pipeline))) return [plain];
    const { id: pipelineId, project_id, sha } = pipeline;
    const own = { project: project_id, sha, where: { ref: pipeline.ref, pipelineId } };
    return source.isFork ? [own, plain] : [own];
  }

  /** A pipeline for merged results runs on a commit that has the head as a parent. */
  async function isPipelineOf(head: string, { sha, ref }: { sha: string; ref: string }): Promise<boolean> {
    if (sha === head || !/^refs\/merge-requests\/\d+\/merge$/.test(ref)) return sha === head;
    const commit = await read(z.object({ parent_ids: z.array(z.string()) }), api.Commits.show(project, sha));
    return commit.parent_ids.includes(head);
  }

  async function post(place: Place, { state, description, url }: Status): Promise<true> {
    const fields = { name: STATUS_NAME, description, ...(url && { targetUrl: url }), ...place.where };
    await api.Commits.editStatus(place.project, place.sha, STATES[state], fields).catch((error: unknown) => {
      const isRepeat = state === "pending" && error instanceof ForgeError && /from :pending/.test(error.message);
      if (!isRepeat) throw error;
    });
    return true;
  }

  async function readLast(place: Place): Promise<z.output<typeof statusesSchema>[number] | undefined> {
    const query = { ...PAGED, name: STATUS_NAME, ...place.where };
    const all = await read(statusesSchema, api.Commits.allStatuses(place.project, place.sha, query));
    return all.toSorted((one, other) => one.id - other.id).at(-1);
  }

  const noAccess = ifStatus(403, 404);
  return {
    async setStatus(head, status, pull) {
      const [own, fallback] = pull ? await findPlaces(pull) : [{ project, sha: head, where: {} }];
      if (!fallback) await post(own, status);
      else if (!(await post(own, status).catch(noAccess))) await post(fallback, status);
    },
    async showsStatus(pull, status) {
      const [own, fallback] = await findPlaces(pull);
      const shown = fallback
        ? ((await readLast(own).catch(noAccess)) ?? (await readLast(fallback)))
        : await readLast(own);
      if (shown?.status !== STATES[status.state]) return false;
      // GitLab does not let the text of a pending status change.
      return status.state === "pending" || isSameStatus({ ...shown, state: status.state }, status);
    },
  };
}
