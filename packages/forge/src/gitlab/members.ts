import { z } from "zod";
import { ifAbsent, ifStatus } from "../http.ts";
import { type GitLabClient, read } from "./client.ts";

export const LEVELS = { none: 0, developer: 30, maintainer: 40 };

const memberSchema = z.object({ access_level: z.int() });

export async function findUserId(api: GitLabClient, username: string): Promise<number | undefined> {
  return (await read(z.array(z.object({ id: z.int() })), api.Users.all({ username })))[0]?.id;
}

export async function readAccessLevel(api: GitLabClient, project: string, userId: number): Promise<number> {
  const answer = api.ProjectMembers.show(project, userId, { includeInherited: true });
  return (await read(memberSchema, answer).catch(ifAbsent))?.access_level ?? LEVELS.none;
}

/** As for GitLab's own code owners, only a direct member counts. */
export async function isInGroup(api: GitLabClient, userId: number, group: string | number): Promise<boolean> {
  return (await read(memberSchema, api.GroupMembers.show(group, userId)).catch(ifStatus(403, 404))) !== undefined;
}
