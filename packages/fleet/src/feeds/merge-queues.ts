import { type MergeQueue, mergeQueueSchema } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { throwUnavailable } from "../redis/script.ts";

/** The field of a repository's state in which the forge service leaves its queues for others to read. */
export const QUEUES_FIELD = "summary";

/** The keys of one watched repository. They share a hash tag, so that a write can depend on the lease. */
export function watchKeysOf(watch: string): { lease: string; state: string } {
  return { lease: `veto:watch:{${watch}}:lease`, state: `veto:watch:{${watch}}:state` };
}

export async function readMergeQueues(redis: Redis, watch: string): Promise<MergeQueue[]> {
  const json = await redis.hget(watchKeysOf(watch).state, QUEUES_FIELD).catch(throwUnavailable);
  return z.array(mergeQueueSchema).parse(JSON.parse(json ?? "[]"));
}
