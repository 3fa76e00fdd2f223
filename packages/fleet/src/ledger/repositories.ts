// repos:TENANT   hash   each repository that has a finished review, as `normalizeRepo` spells it → as its task did
import { type Manifest, normalizeRepo, repoOf } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { throwUnavailable } from "../redis/script.ts";
import { PREFIX } from "./layout.ts";
import { script } from "./lua.ts";

/** Far more than a menu can offer. It bounds what made-up addresses can take of Redis. */
const MOST_REPOSITORIES = 10_000;

/** In: three values for each repository. */
const add = script(
  z.null(),
  `
even_when_full()
for at = 1, #ARGV, 3 do
  local key = P .. "repos:" .. ARGV[at]
  if call("HLEN", key) < ${MOST_REPOSITORIES} then call("HSETNX", key, ARGV[at + 1], ARGV[at + 2]) end
end`,
);

export async function noteRepositories(redis: Redis, manifests: Manifest[]): Promise<void> {
  const values = manifests.flatMap(({ tenant, task }) => {
    const repo = repoOf(task);
    return repo === undefined ? [] : [tenant, normalizeRepo(repo), repo];
  });
  if (values.length > 0) await add(redis, values);
}

export async function listRepositories(redis: Redis, tenant: string): Promise<string[]> {
  return (await redis.hvals(`${PREFIX}repos:${tenant}`).catch(throwUnavailable)).sort();
}
