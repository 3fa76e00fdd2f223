import { randomBytes } from "node:crypto";
import { ANY_REPO, type NewWebhook, type WebhookInfo, webhookInfoSchema } from "@veto/core";
import type { Records } from "@veto/store";
import { z } from "zod";
import { loadForgeCipher, readRecord, readRecords, type StoreAccess } from "./records.ts";

const endpointSchema = z.object({
  schema: z.literal("veto.webhook.v1"),
  info: webhookInfoSchema,
  encrypted: z.string(),
  /** The cursor of the tenant's events when it was added. */
  since: z.string(),
});
export type Endpoint = z.infer<typeof endpointSchema>;

/** Prefixes match whole segments of the path, and exactly the scheme, the host and the port. */
export function isWebhookAllowed(address: string, prefixes: readonly string[] = []): boolean {
  const placeOf = ({ origin, pathname }: URL): string => `${origin}${pathname.replace(/\/+$/, "")}/`;
  const url = new URL(address);
  if (prefixes.includes(ANY_REPO)) return true;
  // A server may decode these, and so leave the prefix.
  if (/%(2f|5c|2e)/i.test(url.pathname)) return false;
  return prefixes.some((prefix) => placeOf(url).startsWith(placeOf(new URL(prefix))));
}

/** The addresses that are told of finished reviews. */
export class Endpoints {
  readonly #access: StoreAccess;

  constructor(access: StoreAccess) {
    this.#access = access;
  }

  async add(fields: Pick<WebhookInfo, "tenant" | "url" | "events">, since: string): Promise<NewWebhook> {
    const info = { id: randomBytes(8).toString("hex"), ...fields, created_at: new Date().toISOString() };
    const secret = `whsec_${randomBytes(32).toString("base64")}`;
    const encrypted = (await loadForgeCipher(this.#access)).encrypt(secret, `webhooks/${info.id}`);
    await this.#records().put(info.id, { schema: "veto.webhook.v1", info, encrypted, since });
    return { ...info, secret };
  }

  get(id: string): Promise<Endpoint | undefined> {
    return readRecord(endpointSchema, this.#records(), id);
  }

  async all(): Promise<Endpoint[]> {
    const all = await readRecords(endpointSchema, this.#records());
    return all.sort((one, other) => one.info.created_at.localeCompare(other.info.created_at));
  }

  async remove({ id }: WebhookInfo): Promise<void> {
    await this.#records().put(id, null);
  }

  /** It stays in the list, so that its owner can see why nothing arrives. */
  async disable(endpoint: Endpoint): Promise<void> {
    const info = { ...endpoint.info, disabled_at: new Date().toISOString() };
    if (await this.get(info.id)) await this.#records().put(info.id, { ...endpoint, info });
  }

  async secretOf({ encrypted, info }: Endpoint): Promise<string> {
    return (await loadForgeCipher(this.#access)).decrypt(encrypted, `webhooks/${info.id}`);
  }

  #records(): Records {
    return this.#access.store().records("webhooks");
  }
}
