import { hash } from "node:crypto";
import { messageOf } from "@veto/core";
import type { Redis } from "ioredis";
import type { z } from "zod";
import { Unavailable } from "../service/index.ts";

/** One atomic step in Redis, on keys that share a hash tag. It throws Unavailable if Redis does not run it. */
export function luaScript<Reply>(
  replySchema: z.ZodType<Reply>,
  lua: string,
): (redis: Redis, keys: string[], args: (string | number)[]) => Promise<Reply> {
  const sha = hash("sha1", lua);
  return async (redis, keys, args) => {
    const reply = redis.call("evalsha", [sha, keys.length, ...keys, ...args]).catch((error: unknown) => {
      if (!messageOf(error).startsWith("NOSCRIPT")) throw error;
      return redis.call("eval", [lua, keys.length, ...keys, ...args]);
    });
    return replySchema.parse(await reply.catch(throwUnavailable));
  };
}

export function throwUnavailable(error: unknown): never {
  throw new Unavailable(`redis: ${messageOf(error)}`, { cause: error });
}
