import { randomUUID } from "node:crypto";
import { InputError } from "@veto/core";
import type { Store } from "@veto/store";
import type { Redis } from "ioredis";
import { z } from "zod";
import { script } from "./lua.ts";

const IDENTITY_FILE = "records/fleet/identity.json";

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
  if (bound.id === own.id) return;
  const which =
    bound.location === own.location ? "the one here is another, or was made anew" : `VETO_STORE is ${own.location}`;
  throw new InputError(
    `this Redis belongs to the store ${bound.location}, but ${which}. Give every service the same store, or each store ` +
      "a Redis of its own. If the other store is gone for good, run `veto reindex --adopt-store`",
  );
}
