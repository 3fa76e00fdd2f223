import { randomBytes } from "node:crypto";
import { DEFAULT_TENANT, type ForgeRequest, InputError, repoSchema, validate, type WatchInfo } from "@veto/core";
import type { z } from "zod";
import type { Forge, ForgeAccess } from "../contract.ts";
import { ForgeError } from "../http.ts";
import { openForge } from "../open.ts";
import { setFetchToken, watchOf } from "./fetch-tokens.ts";
import {
  type Connection,
  connectionSchema,
  credentialsSchema,
  loadForgeCipher,
  readRecord,
  readRecords,
  type StoreAccess,
  type Watch,
  watchKey,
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
    const { kind, url, reviewer, fetch_token, tenant = DEFAULT_TENANT } = request;
    const credential = credentialOf(request);
    const [before, watches] = [await this.get(name), await this.watches(name)];
    if (before && watches.length > 0 && (before.kind !== kind || before.url !== url || before.tenant !== tenant)) {
      throw new InputError(`${name} has watched repositories, so its kind, address and tenant cannot change`);
    }
    const account = await (await openForge(kind, { url, credential })).whoami().catch(cannot("check the credential"));
    const hook_secret = before ? (await this.credentialsOf(before)).hook_secret : randomBytes(32).toString("hex");
    const secrets = JSON.stringify({ credential, hook_secret, fetch_token });
    const encrypted = (await loadForgeCipher(this.#access)).encrypt(secrets, `forges/${name}`);
    const connection: Connection = { schema: "veto.forge.v1", name, kind, url, tenant, account, reviewer, encrypted };
    await this.#access.store().records("forges").put(name, connection);
    if ("token" in credential) for (const watch of watches) await setFetchToken(this.#access, watch, fetch_token);
    return connection;
  }

  async remove(connection: Connection): Promise<void> {
    for (const watch of await this.watches(connection.name)) await this.unwatch(connection, watch);
    await this.#access.store().records("forges").put(connection.name, null);
  }

  async watch(connection: Connection, name: string, publicUrl: string): Promise<WatchInfo> {
    const { hook_secret, fetch_token } = await this.credentialsOf(connection);
    const repo = (await this.open(connection)).repository(name);
    const { name: repository, address, isPrivate } = await repo.describe().catch(cannot(`find ${name}`));
    const { name: forge, tenant } = connection;
    if (!/^https?:\/\//.test(validate(repoSchema, address, "the forge's address of the repository"))) {
      throw new InputError(
        `the forge gives ${address} as the repository's address, and only http and https are fetched`,
      );
    }
    const watch: Watch = { schema: "veto.watch.v1", forge, tenant, repository, address, public_url: publicUrl };
    const before = await watchOf(this.#access, watch);
    const installing = cannot(`install a webhook on ${name}, which takes an account that administers it`);
    if (before) await repo.removeHook(hookUrlOf(before)).catch(installing);
    await repo.installHook(hookUrlOf(watch), hook_secret).catch(installing);
    const token = fetch_token ?? (await repo.mintReadToken?.().catch(cannot(`make a token that reads ${name}`)));
    await setFetchToken(this.#access, watch, token);
    await this.#access.store().records("watches").put(watchKey(watch), watch);
    const lacksToken = `${repository} is private and ${forge} has no --fetch-token-file, so workers need git credentials of their own`;
    return {
      forge,
      repository,
      address,
      hook_url: hookUrlOf(watch),
      warnings: isPrivate && !token ? [lacksToken] : [],
    };
  }

  /** A forge that is gone for good must not keep its repositories watched, so its webhook is removed only if it can be. */
  async unwatch(connection: Connection, watch: Watch): Promise<void> {
    await this.#access.store().records("watches").put(watchKey(watch), null);
    await setFetchToken(this.#access, watch, undefined);
    const repo = (await this.open(connection)).repository(watch.repository);
    await repo.removeHook(hookUrlOf(watch)).catch(() => undefined);
  }
}

function hookUrlOf({ public_url, forge }: Watch): string {
  return `${public_url}/hooks/${forge}`;
}

function credentialOf({ token, fetch_token, app_id, private_key }: ForgeRequest): ForgeAccess["credential"] {
  if (token !== undefined && token === fetch_token) {
    throw new InputError("the fetch token is the token that can write; give workers one that can only read");
  }
  if (token !== undefined && app_id === undefined && private_key === undefined) return { token };
  if (token === undefined && app_id !== undefined && private_key !== undefined) return { app_id, private_key };
  throw new InputError("give either a token (--token-file), or a GitHub App's id and key (--app-id and --key-file)");
}

function cannot(doing: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ForgeError)) throw error;
    throw new InputError(
      `cannot ${doing}: ${error.status ? `the forge answers ${error.status}: ` : ""}${error.message}`,
    );
  };
}
