import { randomUUID } from "node:crypto";
import { InputError } from "@veto/core";
import { IDENTITY_FILE, openStore, type Store, StoreAbsent, StoreError } from "@veto/store";
import type { Redis } from "ioredis";
import { z } from "zod";
import type { Connection } from "../redis/connection.ts";
import { throwUnavailable } from "../redis/script.ts";
import { PREFIX } from "./layout.ts";
import { script } from "./lua.ts";

const ADOPT = "If that store is permanently lost, run `veto reindex --adopt-store`";

/** The id tells stores apart: one folder may be mounted at different paths, and two folders at the same one. */
const identitySchema = z.object({ id: z.string(), location: z.string() });
export type StoreIdentity = z.infer<typeof identitySchema>;

/** In: a store, and whether it replaces another. Out: the store that this Redis belongs to. */
const bind = script(
  z.string(),
  `
if ARGV[2] == "replace" or call("EXISTS", P .. "store") == 0 then
  even_when_full()
  call("SET", P .. "store", ARGV[1])
end
return call("GET", P .. "store")`,
);

/** Makes a store only for a Redis that has had none: in an empty one, a review's id could be signed a second time. */
export async function openStoreOf(connection: Connection, location: string, env: NodeJS.ProcessEnv): Promise<Store> {
  try {
    return await openStore(location, env, { create: false });
  } catch (error) {
    if (!(error instanceof StoreAbsent)) throw error;
    await connection.settle();
    const json = await connection.redis.get(`${PREFIX}store`).catch(throwUnavailable);
    if (json === null) return openStore(location, env);
    const bound = identitySchema.parse(JSON.parse(json));
    throw bound.location === location ? new StoreError(`${error.message}. ${ADOPT}`) : mismatch(bound, location);
  }
}

export async function identityOf(store: Store): Promise<StoreIdentity> {
  const { objects } = store.driver;
  const stored = await objects.get(IDENTITY_FILE);
  if (stored) return identitySchema.parse({ ...JSON.parse(stored.toString()), location: store.location });
  await objects.create(IDENTITY_FILE, `${JSON.stringify({ id: randomUUID() })}\n`);
  return identityOf(store);
}

/** Services that share a Redis but not a store would lose each other's inputs and results. Throws InputError. */
export async function bindToStore(redis: Redis, own: StoreIdentity, replace: boolean): Promise<void> {
  const bound = identitySchema.parse(JSON.parse(await bind(redis, [JSON.stringify(own), replace ? "replace" : ""])));
  if (bound.id !== own.id) throw mismatch(bound, own.location);
}

function mismatch(bound: StoreIdentity, location: string): InputError {
  const which =
    bound.location === location
      ? "the store that is there now is a different one, or was created again"
      : `VETO_STORE is ${location}`;
  return new InputError(
    `this Redis belongs to the store ${bound.location}, but ${which}. ${ADOPT}. ` +
      "Otherwise give every service the same store, or each store a Redis of its own",
  );
}
