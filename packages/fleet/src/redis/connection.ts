import { once } from "node:events";
import { InputError, messageOf } from "@veto/core";
import { Cluster, Redis } from "ioredis";
import { ABSENT_KEY } from "../ledger/layout.ts";
import { Unavailable, within } from "../service/index.ts";
import { describeAddress, type RedisAddress } from "./address.ts";
import { CONNECT_TIMEOUT_MS, type LinkOptions, openLink, SILENCE_MS } from "./link.ts";
import { Replicas } from "./replicas.ts";
import { throwUnavailable } from "./script.ts";

/** Tasks are refused before Redis is full, since finishing those in flight takes room too. */
export const USABLE_MEMORY = 0.8;
const REPLICATION_MS = 1500;
const REFUSALS =
  /\b(WRONGPASS|NOAUTH|NOPERM|ERR (AUTH|invalid password|DB index))|certificate|cluster support disabled/i;

/** A link to Redis whose commands fail at once while it is down, and that reconnects for ever. */
export class Connection {
  readonly redis: Redis;
  readonly address: RedisAddress;
  #lastError = "not connected";
  readonly #replicas = new Replicas();
  #slot: number | undefined;

  constructor(address: RedisAddress) {
    this.address = address;
    this.redis = this.open({ enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: SILENCE_MS });
    this.redis.on("error", (error: Error & { lastNodeError?: Error }) => {
      this.#lastError = error.lastNodeError?.message || error.message || String(error);
    });
    this.redis.on("ready", () => {
      this.#lastError = "the connection was closed";
    });
  }

  /** Another link to the same server. Unless told otherwise, its commands wait for Redis to come back. */
  open(options: LinkOptions = {}): Redis {
    return openLink(this.address, options);
  }

  /** Waits for the first attempt to connect. */
  async settle(): Promise<void> {
    if (this.redis.status !== "ready")
      await within(CONNECT_TIMEOUT_MS, once(this.redis, "ready")).catch(() => undefined);
    if (this.redis.status !== "ready") this.#lastError = (await this.#refusalOfSeeds()) ?? this.#lastError;
  }

  /** A cluster's client gives only the error of the last node that it tried, and that one may merely be down. */
  async #refusalOfSeeds(): Promise<string | undefined> {
    const { seeds = [], ...address } = this.address;
    const errors = seeds.map(async (seed) => {
      const link = openLink({ ...address, ...seed }, {});
      const error = await within(CONNECT_TIMEOUT_MS, once(link, "ready")).then(() => "", messageOf);
      link.disconnect();
      return error;
    });
    return (await Promise.all(errors)).find((error) => REFUSALS.test(error));
  }

  /** Throws InputError if the server is not one that Veto can use, and Unavailable if it is out of order. */
  async probe(): Promise<void> {
    // Redis refuses even a write that changes nothing, when it cannot save or lacks its replicas.
    const [info, refusal] = await Promise.all([
      this.#info("memory", "replication", "cluster"),
      this.redis.del(ABSENT_KEY).then(() => "", messageOf),
    ]);
    const policy = fieldOf(info, "maxmemory_policy");
    if (policy !== "noeviction") {
      throw new InputError(`Redis may evict accepted tasks (maxmemory-policy is ${policy}); set it to noeviction`);
    }
    if (fieldOf(info, "cluster_enabled") === "1" && !this.address.seeds) {
      throw new InputError("this Redis is part of a cluster; start VETO_REDIS_URL with redis+cluster://");
    }
    this.#replicas.see(info, performance.now());
    if (fieldOf(info, "role") !== "master") throw new Unavailable("this Redis is a replica");
    if (refusal) throw new (REFUSALS.test(refusal) ? InputError : Unavailable)(`Redis refuses writes: ${refusal}`);
  }

  /** `maxBytes` is infinite without a `maxmemory`. */
  async memory(): Promise<{ usedBytes: number; maxBytes: number }> {
    const info = await this.#info("memory");
    const usedBytes = Number(fieldOf(info, "used_memory")) - Number(fieldOf(info, "mem_not_counted_for_evict") ?? 0);
    return { usedBytes, maxBytes: Number(fieldOf(info, "maxmemory")) || Number.POSITIVE_INFINITY };
  }

  async probeSpace(): Promise<void> {
    const { usedBytes, maxBytes } = await this.memory();
    const inMb = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MB`;
    if (usedBytes > maxBytes * USABLE_MEMORY)
      throw new Unavailable(`Redis is full (${inMb(usedBytes)} of ${inMb(maxBytes)})`);
  }

  /** Where a replica may take over at any moment, waits until each has what was written so far. Throws Unavailable. */
  async replicated(): Promise<void> {
    const { needed } = this.#replicas;
    if (needed === 0 || !(this.address.sentinels ?? this.address.seeds)) return;
    const replicas = await (await this.#primary()).wait(needed, REPLICATION_MS).catch(throwUnavailable);
    if (replicas === 0) throw new Unavailable("redis: no replica has confirmed the write");
    if (replicas < needed)
      throw new Unavailable("redis: a replica has not confirmed the write, and may have taken over");
  }

  async isPersistent(): Promise<boolean> {
    return fieldOf(await this.#info("persistence"), "aof_enabled") === "1";
  }

  /** Whether anyone on the worker's network could write to it. The server is asked: a password may be optional. */
  async isOpenToNetwork(): Promise<boolean> {
    const { path, password, tls } = this.address;
    if (path) return false;
    if (!password) return true;
    const { remoteAddress: host, remotePort: port } = (await this.#primary()).stream;
    if (!host) throw new Unavailable("redis: the connection was closed");
    // A stranger sends no secret, and would not mind whose certificate it is.
    const asStranger = {
      tls: tls && { ...tls, rejectUnauthorized: false },
      retryStrategy: null,
      enableReadyCheck: false,
    };
    const stranger = new Redis({
      host,
      port,
      connectTimeout: CONNECT_TIMEOUT_MS,
      commandTimeout: SILENCE_MS,
      ...asStranger,
    });
    let refusal = "";
    stranger.on("error", (error) => {
      refusal ||= error.message;
    });
    try {
      await stranger.ping();
      return true;
    } catch (error) {
      if (REFUSALS.test(refusal) || REFUSALS.test(messageOf(error))) return false;
      return throwUnavailable(error);
    } finally {
      stranger.disconnect();
    }
  }

  /** The link to the server that has the fleet's keys, for commands that name none. */
  async #primary(): Promise<Redis> {
    const link: unknown = this.redis;
    if (this.redis.status !== "ready") {
      const Failure = REFUSALS.test(this.#lastError) ? InputError : Unavailable;
      throw new Failure(`cannot use Redis at ${describeAddress(this.address)}: ${this.#lastError}`);
    }
    if (!(link instanceof Cluster)) return this.redis;
    this.#slot ??= await link.cluster("KEYSLOT", ABSENT_KEY).catch(throwUnavailable);
    const [owner] = link.slots[this.#slot] ?? [];
    const primary = link.nodes().find(({ options }) => `${options.host}:${options.port}` === owner);
    if (primary) return primary;
    link.refreshSlotsCache();
    throw new Unavailable("no node of the cluster that can be reached has the fleet's keys");
  }

  /** By section, since all of them take Redis longer than a script does. Before Redis 7, one command gives only one. */
  async #info(...sections: string[]): Promise<string> {
    const primary = await this.#primary();
    return (await Promise.all(sections.map((section) => primary.info(section)))).join("");
  }
}

function fieldOf(info: string, name: string): string | undefined {
  return new RegExp(`^${name}:(.*)`, "m").exec(info)?.[1];
}
