import { randomBytes } from "node:crypto";
import { DEFAULT_TENANT, type ForgeRequest, InputError } from "@veto/core";
import type { z } from "zod";
import type { Forge, ForgeAccess } from "../contract.ts";
import { cannot } from "../http.ts";
import { openForge } from "../open.ts";
import { setFetchToken } from "./fetch-tokens.ts";
import {
  type Connection,
  connectionSchema,
  credentialsSchema,
  loadForgeCipher,
  type OwnerWatch,
  ownerWatchSchema,
  readRecord,
  readRecords,
  type StoreAccess,
  type Watch,
  watchSchema,
} from "./records.ts";

/** The forges that the operator has connected, and the repositories that are watched on them. */
export class Connections {
  readonly #access: StoreAccess;

  constructor(access: StoreAccess) {
    this.#access = access;
  }

  get(name: string): Promise<Connection | undefined> {
    return readRecord(connectionSchema, this.#access.store().records("forges"), name);
  }

  all(): Promise<Connection[]> {
    return readRecords(connectionSchema, this.#access.store().records("forges"));
  }

  async watches(forge?: string): Promise<Watch[]> {
    const watches = await readRecords(watchSchema, this.#access.store().records("watches"));
    return watches.filter((watch) => forge === undefined || watch.forge === forge);
  }

  async ownerWatches(forge: string): Promise<OwnerWatch[]> {
    const all = await readRecords(ownerWatchSchema, this.#access.store().records("owner-watches"));
    return all.filter((watch) => watch.forge === forge);
  }

  async credentialsOf({ name, encrypted }: Connection): Promise<z.infer<typeof credentialsSchema>> {
    return credentialsSchema.parse(
      JSON.parse((await loadForgeCipher(this.#access)).decrypt(encrypted, `forges/${name}`)),
    );
  }

  async open(connection: Connection): Promise<Forge> {
    return openForge(connection.kind, {
      url: connection.url,
      credential: (await this.credentialsOf(connection)).credential,
    });
  }

  /** Adding a forge again replaces its credentials, and keeps its webhooks working. */
  async add(name: string, request: ForgeRequest): Promise<Connection> {
    const { kind, url, reviewer, bots, fetch_token, oauth_client_id, oauth_secret, tenant = DEFAULT_TENANT } = request;
    if ((oauth_client_id === undefined) !== (oauth_secret === undefined)) {
      throw new InputError("signing in takes both --oauth-client-id and --oauth-secret-file");
    }
    const credential = credentialOf(request);
    const [before, watches] = [await this.get(name), await this.watches(name)];
    if (before && watches.length > 0 && (before.kind !== kind || before.url !== url || before.tenant !== tenant)) {
      throw new InputError(`${name} has watched repositories, so its kind, address and tenant cannot change`);
    }
    const account = await (await openForge(kind, { url, credential })).whoami().catch(cannot("check the credential"));
    const hook_secret = before ? (await this.credentialsOf(before)).hook_secret : randomBytes(32).toString("hex");
    const secrets = JSON.stringify({ credential, hook_secret, fetch_token, oauth_secret });
    const encrypted = (await loadForgeCipher(this.#access)).encrypt(secrets, `forges/${name}`);
    const connection: Connection = {
      schema: "veto.forge.v1",
      name,
      kind,
      url,
      tenant,
      account,
      reviewer,
      bots,
      oauth_client_id,
      encrypted,
    };
    await this.#access.store().records("forges").put(name, connection);
    if ("token" in credential) for (const watch of watches) await setFetchToken(this.#access, watch, fetch_token);
    return connection;
  }

  /** The caller has unwatched its repositories. */
  async remove({ name }: Connection): Promise<void> {
    await this.#access.store().records("forges").put(name, null);
  }
}

function credentialOf({ token, fetch_token, app_id, private_key }: ForgeRequest): ForgeAccess["credential"] {
  if (token !== undefined && token === fetch_token) {
    throw new InputError("the fetch token is the token that can write; give workers one that can only read");
  }
  if (token !== undefined && app_id === undefined && private_key === undefined) return { token };
  if (token === undefined && app_id !== undefined && private_key !== undefined) return { app_id, private_key };
  throw new InputError("give either a token (--token-file), or a GitHub App's id and key (--app-id and --key-file)");
}
