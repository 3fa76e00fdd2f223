import {
  type ForgeInfo,
  type ForgeRequest,
  type Freeze,
  type FreezeRequest,
  forgeInfoSchema,
  forgeNameSchema,
  forgesSchema,
  freezesSchema,
  type GateCheck,
  gateChecksSchema,
  type MergeQueue,
  mergeQueuesSchema,
  validate,
  type WatchInfo,
  type WatchRequest,
  watchInfoSchema,
} from "@veto/core";
import type { CallOptions, Transport } from "./transport.ts";

/** The producer waits for the forge's answers. */
const FORGE_EXTRA_MS = 120_000;
/** For a request that goes through every repository of an organisation. */
const EVERY_REPOSITORY_MS = 3_600_000;

/** `client.forges`. All but the queues' methods need the operator's token. */
export class Forges {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Adding a forge again replaces its credentials. */
  async add(name: string, request: ForgeRequest, options?: CallOptions): Promise<ForgeInfo> {
    const call = { path: pathOf(name), body: JSON.stringify(request), extraMs: FORGE_EXTRA_MS, ...options };
    return this.#transport.json(forgeInfoSchema, { method: "PUT", ...call });
  }

  async list(options?: CallOptions): Promise<ForgeInfo[]> {
    return (await this.#transport.json(forgesSchema, { method: "GET", path: "/v1/forges", ...options })).forges;
  }

  async remove(name: string, options?: CallOptions): Promise<ForgeInfo> {
    const call = { path: pathOf(name), extraMs: EVERY_REPOSITORY_MS, ...options };
    return this.#transport.json(forgeInfoSchema, { method: "DELETE", ...call });
  }

  /** `repository` is OWNER/REPO, or OWNER/* for all of them, later ones too. */
  async watch(
    name: string,
    repository: string,
    { shadow, protect, webhook, ...options }: Omit<WatchRequest, "repository"> & CallOptions = {},
  ): Promise<WatchInfo> {
    const [path, body] = [`${pathOf(name)}/repositories`, JSON.stringify({ repository, shadow, protect, webhook })];
    return this.#transport.json(watchInfoSchema, {
      method: "POST",
      path,
      body,
      extraMs: extraMsFor(repository),
      ...options,
    });
  }

  /** What lets a change round Veto, in one watched repository or in all. */
  async check(name: string, repository?: string, options?: CallOptions): Promise<GateCheck[]> {
    const path = `${pathOf(name)}/check?${new URLSearchParams(repository ? { repository } : {})}`;
    const call = { path, extraMs: extraMsFor(repository), ...options };
    return (await this.#transport.json(gateChecksSchema, { method: "GET", ...call })).checks;
  }

  async unwatch(name: string, repository: string, options?: CallOptions): Promise<ForgeInfo> {
    const path = `${pathOf(name)}/repositories?${new URLSearchParams({ repository })}`;
    return this.#transport.json(forgeInfoSchema, {
      method: "DELETE",
      path,
      extraMs: extraMsFor(repository),
      ...options,
    });
  }

  /** The merge queues that have entries. */
  async queues(options?: CallOptions): Promise<MergeQueue[]> {
    return (await this.#transport.json(mergeQueuesSchema, { method: "GET", path: "/v1/queues", ...options })).queues;
  }

  /** Where landing is stopped, whether or not anything is queued there. */
  async freezes(options?: CallOptions): Promise<Freeze[]> {
    return (await this.#transport.json(mergeQueuesSchema, { method: "GET", path: "/v1/queues", ...options })).freezes;
  }

  /** Stops landing. Entries are still taken and built. It needs the scope `admin`. */
  async freeze(request: FreezeRequest, options?: CallOptions): Promise<Freeze[]> {
    const call = { path: "/v1/queues/freeze", body: JSON.stringify(request), ...options };
    return (await this.#transport.json(freezesSchema, { method: "POST", ...call })).freezes;
  }

  /** Returns the freezes that it lifted. */
  async thaw(request: FreezeRequest, options?: CallOptions): Promise<Freeze[]> {
    const call = { path: "/v1/queues/thaw", body: JSON.stringify(request), ...options };
    return (await this.#transport.json(freezesSchema, { method: "POST", ...call })).freezes;
  }
}

function extraMsFor(repository = "*"): number {
  return repository.endsWith("*") ? EVERY_REPOSITORY_MS : FORGE_EXTRA_MS;
}

function pathOf(name: string): string {
  return `/v1/forges/${validate(forgeNameSchema, name, "the forge's name")}`;
}
