import { z } from "zod";
import { ifStatus } from "../http.ts";
import type { RepositoryApi } from "./client.ts";

/** It takes the permission to read the organisation's members. */
export async function isInTeam(api: RepositoryApi, username: string, team: string): Promise<boolean> {
  const [org, team_slug] = team.split("/");
  if (team_slug === undefined) return false;
  const route = "GET /orgs/{org}/teams/{team_slug}/memberships/{username}";
  const membership = api.call(z.object({ state: z.string() }), route, { org, team_slug, username });
  return (await membership.catch(ifStatus(403, 404)))?.state === "active";
}
