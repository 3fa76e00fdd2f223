import { messageOf } from "@veto/core";
import type { Redis } from "ioredis";
import { Unavailable } from "../service/index.ts";

export function redisIsDown(error: unknown): never {
  throw new Unavailable(`redis: ${messageOf(error)}`, { cause: error });
}

/** One atomic step on keys that share a hash tag. */
export function evaluate(redis: Redis, lua: string, keys: string[], args: (string | number)[]): Promise<unknown> {
  return redis.call("eval", [lua, keys.length, ...keys, ...args]).catch(redisIsDown);
}
