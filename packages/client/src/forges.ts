import {
  type ForgeInfo,
  type ForgeRequest,
  forgeInfoSchema,
  forgeNameSchema,
  forgesSchema,
  type MergeQueue,
  mergeQueuesSchema,
  validate,
  type WatchInfo,
  watchInfoSchema,
} from "@veto/core";
import type { CallOptions, Transport } from "./transport.ts";

/** The producer waits for the forge's answers. */
const FORGE_EXTRA_MS = 120_000;

/** `client.forges`. All but `queues` needs the operator's token. */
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
    const call = { path: pathOf(name), extraMs: FORGE_EXTRA_MS, ...options };
    return this.#transport.json(forgeInfoSchema, { method: "DELETE", ...call });
  }

  /** `repository` is OWNER/REPO. */
  async watch(name: string, repository: string, options?: CallOptions): Promise<WatchInfo> {
    const [path, body] = [`${pathOf(name)}/repositories`, JSON.stringify({ repository })];
    return this.#transport.json(watchInfoSchema, { method: "POST", path, body, extraMs: FORGE_EXTRA_MS, ...options });
  }

  async unwatch(name: string, repository: string, options?: CallOptions): Promise<ForgeInfo> {
    const path = `${pathOf(name)}/repositories?${new URLSearchParams({ repository })}`;
    return this.#transport.json(forgeInfoSchema, { method: "DELETE", path, extraMs: FORGE_EXTRA_MS, ...options });
  }

  /** The merge queues that have entries. */
  async queues(options?: CallOptions): Promise<MergeQueue[]> {
    return (await this.#transport.json(mergeQueuesSchema, { method: "GET", path: "/v1/queues", ...options })).queues;
  }
}

function pathOf(name: string): string {
  return `/v1/forges/${validate(forgeNameSchema, name, "the forge's name")}`;
}
