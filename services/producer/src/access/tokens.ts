import { randomBytes, timingSafeEqual } from "node:crypto";
import { join } from "node:path";
import {
  type Caller,
  DEFAULT_TENANT,
  InputError,
  type NewToken,
  SCOPES,
  sha256,
  type TokenInfo,
  tokenInfoSchema,
} from "@veto/core";
import type { Fleet } from "@veto/fleet";
import { createOnce } from "@veto/installation";
import type { Records } from "@veto/store";
import { z } from "zod";
import { Cached } from "./cached.ts";

/** Whoever a request comes from. The operator runs the fleet, and alone manages tenants. */
export interface Identity extends Caller {
  operator: boolean;
  /** Set for a person who has signed in with a forge. A token reads all of its tenant. */
  mayRead?(repo: string): Promise<boolean>;
}

export const OPERATOR: Identity = { name: "operator", tenant: DEFAULT_TENANT, scopes: [...SCOPES], operator: true };

const TOKEN = /^veto_([0-9a-f]{16})_[\w-]{43}$/;
const ID = /^[0-9a-f]{16}$/;

/** A token is 256 random bits, so a plain hash of it cannot be reversed. */
const recordSchema = z.object({ schema: z.literal("veto.token.v1"), hash: z.string(), info: tokenInfoSchema });
type TokenRecord = z.infer<typeof recordSchema>;

const secret = (): string => randomBytes(32).toString("base64url");

export async function loadOperatorToken({ env, settings }: Fleet): Promise<string> {
  const file = join(settings.dataFolder, "token");
  const token = (env.VETO_TOKEN || (await createOnce(file, () => `veto_operator_${secret()}\n`))).trim();
  if (!/^[!-~]+$/.test(token)) {
    throw new InputError(
      `${env.VETO_TOKEN ? "VETO_TOKEN" : file}: expected a token of ASCII characters, with no spaces`,
    );
  }
  // In a shell that was set up for the CLI, a team's token would silently become the operator's.
  if (TOKEN.test(token))
    throw new InputError("VETO_TOKEN holds a team's token; a producer takes it for the operator's. Unset it");
  return token;
}

export class Tokens {
  readonly #fleet: Fleet;
  readonly #operatorHash: string;
  readonly #cache = new Cached((id) => this.#read(id));

  constructor(fleet: Fleet, operatorToken: string) {
    this.#fleet = fleet;
    this.#operatorHash = sha256(operatorToken);
  }

  async identify(token: string): Promise<Identity | undefined> {
    const hash = Buffer.from(sha256(token));
    if (timingSafeEqual(hash, Buffer.from(this.#operatorHash))) return OPERATOR;
    const id = TOKEN.exec(token)?.[1];
    const record = id === undefined ? undefined : await this.#cache.get(id);
    if (!record || record.info.revoked_at || !timingSafeEqual(hash, Buffer.from(record.hash))) return undefined;
    const { name, tenant, scopes, expires_at } = record.info;
    if (expires_at && Date.parse(expires_at) <= Date.now()) return undefined;
    // An admin can make a token with any scope, so it would be no limit to withhold one.
    return { name, tenant, scopes: scopes.includes("admin") ? [...SCOPES] : scopes, expires_at, operator: false };
  }

  async create({ name, tenant, scopes, expires_at }: Caller): Promise<NewToken> {
    const id = randomBytes(8).toString("hex");
    const token = `veto_${id}_${secret()}`;
    const info = { id, name, tenant, scopes: [...new Set(scopes)], created_at: new Date().toISOString(), expires_at };
    await this.#write({ schema: "veto.token.v1", hash: sha256(token), info });
    return { ...info, token };
  }

  async list(asker: Identity): Promise<TokenInfo[]> {
    const tokens: TokenInfo[] = [];
    for (const id of await this.#records().names()) {
      const record = await this.#read(id);
      if (record && manages(asker, record.info.tenant)) tokens.push(record.info);
    }
    return tokens.sort((a, b) => a.created_at.localeCompare(b.created_at));
  }

  async revoke(asker: Identity, id: string): Promise<TokenInfo | undefined> {
    const record = await this.#read(id);
    if (!record || !manages(asker, record.info.tenant)) return undefined;
    const info = { revoked_at: new Date().toISOString(), ...record.info };
    await this.#write({ ...record, info });
    return info;
  }

  #records(): Records {
    return this.#fleet.store().records("tokens");
  }

  async #read(id: string): Promise<TokenRecord | undefined> {
    return ID.test(id) ? recordSchema.optional().parse(await this.#records().get(id)) : undefined;
  }

  async #write(record: TokenRecord): Promise<void> {
    await this.#records().put(record.info.id, record);
    this.#cache.forget(record.info.id);
  }
}

export function manages(asker: Identity, tenant: string): boolean {
  return asker.operator || asker.tenant === tenant;
}
