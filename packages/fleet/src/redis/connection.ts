import { once } from "node:events";
import { InputError, messageOf } from "@veto/core";
import { Redis } from "ioredis";
import { Unavailable, within } from "../service/index.ts";
import { describeAddress, type RedisAddress } from "./address.ts";

const RECONNECT_MS = 250;
const CONNECT_TIMEOUT_MS = 2000;
/** Longer than any script takes. Requests are cut off sooner, by the monitor. */
const COMMAND_TIMEOUT_MS = 15_000;
/** Tasks are refused before Redis is full, since finishing those in flight takes room too. */
const USABLE_MEMORY = 0.8;
const REFUSALS = /^(WRONGPASS|NOAUTH|NOPERM|ERR (AUTH|invalid password|DB index))|certificate/i;

/** A link to Redis whose commands fail at once while it is down, and that reconnects for ever. */
export class Connection {
  readonly redis: Redis;
  readonly address: RedisAddress;
  #lastError = "not connected";

  constructor(address: RedisAddress) {
    this.address = address;
    this.redis = this.open({ enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: COMMAND_TIMEOUT_MS });
    this.redis.on("error", (error) => {
      this.#lastError = error.message || String(error);
    });
    this.redis.on("ready", () => {
      this.#lastError = "the connection was closed";
    });
  }

  /** Another link to the same server. Unless told otherwise, its commands wait for Redis to come back. */
  open(options: object = {}): Redis {
    const redis = new Redis({
      ...this.address,
      retryStrategy: () => RECONNECT_MS,
      connectTimeout: CONNECT_TIMEOUT_MS,
      keepAlive: 5000,
      disconnectTimeout: 100,
      maxRetriesPerRequest: null,
      ...options,
    });
    // The monitor reports an outage once. Each link would report it four times a second.
    return redis.on("error", () => undefined);
  }

  /** Waits for the first attempt to connect. */
  async settle(): Promise<void> {
    if (this.redis.status !== "ready")
      await within(CONNECT_TIMEOUT_MS, once(this.redis, "ready")).catch(() => undefined);
  }

  /** Throws InputError if the server is not one that Veto can use, and Unavailable if it is out of order. */
  async probe(): Promise<void> {
    const info = await this.#info();
    if (info.maxmemory_policy !== "noeviction") {
      throw new InputError(
        `Redis may evict accepted tasks (maxmemory-policy is ${info.maxmemory_policy}); set it to noeviction`,
      );
    }
    if (info.cluster_enabled === "1") throw new InputError("Redis Cluster is not supported; use a single primary");
    if (info.role !== "master") throw new Unavailable("this Redis is a replica");
    if (info.aof_last_write_status === "err") throw new Unavailable("Redis cannot write to its disk");
  }

  async probeSpace(): Promise<void> {
    const { maxmemory, used_memory, maxmemory_human, used_memory_human } = await this.#info();
    if (Number(maxmemory) > 0 && Number(used_memory) > Number(maxmemory) * USABLE_MEMORY) {
      throw new Unavailable(`Redis is full (${used_memory_human} of ${maxmemory_human})`);
    }
  }

  async isPersistent(): Promise<boolean> {
    return (await this.#info()).aof_enabled === "1";
  }

  /** Whether anyone on the worker's network could write to it. The server is asked: a password may be optional. */
  async isOpenToNetwork(): Promise<boolean> {
    if (this.address.path) return false;
    if (!this.address.password) return true;
    const stranger = this.open({
      username: undefined,
      password: undefined,
      retryStrategy: null,
      enableReadyCheck: false,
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
      throw error;
    } finally {
      stranger.disconnect();
    }
  }

  async #info(): Promise<Record<string, string | undefined>> {
    if (this.redis.status !== "ready") {
      const Failure = REFUSALS.test(this.#lastError) ? InputError : Unavailable;
      throw new Failure(`cannot use Redis at ${describeAddress(this.address)}: ${this.#lastError}`);
    }
    return Object.fromEntries((await this.redis.info()).split("\r\n").map((line) => line.split(":")));
  }
}
