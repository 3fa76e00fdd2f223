import { z } from "zod";
import { login, type ShownStatus } from "../answers.ts";

import { ifStatus } from "../http.ts";
import type { GiteaApi } from "./api.ts";

export const branchSchema = z.object({
  commit: z.object({ id: z.string() }),
  protected: z.boolean(),
  user_can_push: z.boolean(),
  user_can_merge: z.boolean(),
  effective_branch_protection_name: z.string().optional(),
});

export const timelineSchema = z
  .array(z.object({ id: z.int(), type: z.string(), body: z.string(), user: login }))
  .nullable()
  .transform((events) => events ?? []);

const combinedSchema = z.object({
  statuses: z
    .array(z.object({ context: z.string(), status: z.string(), description: z.string(), target_url: z.string() }))
    .nullable(),
});

/** The last status of each name. With `until`, it stops at the page that has that one. */
export async function readStatuses(
  api: GiteaApi,
  repo: string,
  head: string,
  until?: string,
): Promise<Map<string, ShownStatus>> {
  const byName = new Map<string, ShownStatus>();
  for (let page = 1; ; page += 1) {
    const { statuses } = await api.get(combinedSchema, `${repo}/commits/${head}/status?limit=50&page=${page}`);
    const known = byName.size;
    for (const status of statuses ?? []) byName.set(status.context, { ...status, state: status.status });
    if (byName.size === known || (until && byName.has(until))) return byName;
  }
}

const teamsSchema = z.object({ data: z.array(z.object({ id: z.int(), name: z.string() })) });

/** Gitea shows a team's members only to those members, and to the organisation's owners. */
export async function isInTeam(api: GiteaApi, user: string, team: string): Promise<boolean> {
  const [org = "", name] = team.split("/").map(encodeURIComponent);
  if (name === undefined) return false;
  const hidden = ifStatus(403, 404);
  const found = await api.get(teamsSchema, `/orgs/${org}/teams/search?q=${name}&limit=50`).catch(hidden);
  const id = found?.data.find((one) => encodeURIComponent(one.name).toLowerCase() === name.toLowerCase())?.id;
  if (id === undefined) return false;
  return (await api.get(login, `/teams/${id}/members/${encodeURIComponent(user)}`).catch(hidden)) !== undefined;
}
