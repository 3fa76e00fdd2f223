import { FORGE_KINDS, normalizeRepo, sha256 } from "@veto/core";
import { type Cipher, loadForgeKey, type Records, type Store } from "@veto/store";
import { z } from "zod";

/** A service's way to the store, and the settings that name its keys. */
export interface StoreAccess {
  store(): Store;
  env: NodeJS.ProcessEnv;
}

/** For what can write to a forge, or sign a webhook. A worker cannot decrypt that. */
export function loadForgeCipher({ env }: StoreAccess): Promise<Cipher> {
  return loadForgeKey(env);
}

export const connectionSchema = z.object({
  schema: z.literal("veto.forge.v1"),
  name: z.string(),
  kind: z.enum(FORGE_KINDS),
  url: z.string(),
  tenant: z.string(),
  account: z.string(),
  reviewer: z.string().optional(),
  bots: z.array(z.string()).optional(),
  oauth_client_id: z.string().optional(),
  encrypted: z.string(),
});
export type Connection = z.infer<typeof connectionSchema>;

export const credentialsSchema = z.object({
  credential: z.union([z.object({ token: z.string() }), z.object({ app_id: z.int(), private_key: z.string() })]),
  hook_secret: z.string(),
  fetch_token: z.string().optional(),
  oauth_secret: z.string().optional(),
});

export const watchSchema = z.object({
  schema: z.literal("veto.watch.v1"),
  forge: z.string(),
  tenant: z.string(),
  repository: z.string(),
  address: z.string(),
  public_url: z.string(),
  shadow: z.boolean().optional(),
  /** False if the operator wants none. */
  webhook: z.boolean().optional(),
  /** It has no webhook, by choice or because the forge refused it. */
  polls: z.boolean().optional(),
});
export type Watch = z.infer<typeof watchSchema>;

/** `OWNER/*`: how that owner's later repositories are to be watched. */
export const ownerWatchSchema = watchSchema
  .pick({ forge: true, public_url: true, shadow: true, webhook: true })
  .extend({
    schema: z.literal("veto.owner-watch.v1"),
    owner: z.string(),
    protect: z.boolean().optional(),
    /** The repositories that were unwatched one by one. */
    except: z.array(z.string()),
  });
export type OwnerWatch = z.infer<typeof ownerWatchSchema>;

/** Names a watch in the store, and its state in Redis. */
export function watchKey({ tenant, address }: Pick<Watch, "tenant" | "address">): string {
  return sha256(`${tenant}\n${normalizeRepo(address)}`).slice(-32);
}

/** A record that was removed holds null. */
export async function readRecord<Schema extends z.ZodType>(
  schema: Schema,
  records: Records,
  name: string,
): Promise<z.output<Schema> | undefined> {
  return schema.nullish().parse(await records.get(name)) ?? undefined;
}

export async function readRecords<Schema extends z.ZodType>(
  schema: Schema,
  records: Records,
): Promise<z.output<Schema>[]> {
  const all: z.output<Schema>[] = [];
  for (const name of await records.names()) {
    const record = await readRecord(schema, records, name);
    if (record !== undefined) all.push(record);
  }
  return all;
}
