import { Cluster, Redis, type RedisOptions } from "ioredis";
import { ABSENT_KEY } from "../ledger/layout.ts";
import type { RedisAddress } from "./address.ts";

export const CONNECT_TIMEOUT_MS = 2000;
/** Longer than any script takes or BullMQ blocks. Requests are cut off sooner, by the monitor. */
export const SILENCE_MS = 15_000;
const RECONNECT_MS = 250;

export type LinkOptions = Pick<
  RedisOptions,
  "enableOfflineQueue" | "maxRetriesPerRequest" | "commandTimeout" | "autoResubscribe"
>;

/** A client that reconnects for ever. That of a cluster has the same commands, and is typed as the same. */
export function openLink({ seeds, ...address }: RedisAddress, options: LinkOptions): Redis {
  const again = (): number => RECONNECT_MS;
  const common = {
    ...address,
    connectTimeout: CONNECT_TIMEOUT_MS,
    socketTimeout: SILENCE_MS,
    keepAlive: 5000,
    disconnectTimeout: 100,
    maxRetriesPerRequest: null,
    ...options,
  };
  const link = seeds
    ? (reopenable(
        new Cluster(seeds, {
          redisOptions: common,
          clusterRetryStrategy: again,
          // A link that only waits for jobs or notices gets no error that would tell it of a failover.
          slotsRefreshInterval: CONNECT_TIMEOUT_MS,
          enableOfflineQueue: options.enableOfflineQueue ?? true,
          // A certificate is for the name, not for its address.
          dnsLookup: (host, done) => done(null, host),
        }),
      ) as unknown as Redis)
    : new Redis({
        ...common,
        retryStrategy: again,
        // A primary that has become a replica keeps its clients, while its name already leads to the new one.
        reconnectOnError: ({ message }) => /READONLY|^UNBLOCKED/.test(message),
        sentinelRetryStrategy: again,
        sentinelReconnectStrategy: again,
        sentinelCommandTimeout: CONNECT_TIMEOUT_MS,
        failoverDetector: true,
        ...(address.tls && { enableTLSForSentinelMode: true, sentinelTLS: address.tls }),
      });
  const define = link.defineCommand.bind(link);
  link.defineCommand = (name, script) => define(name, { ...script, lua: evenWhenFull(script.lua) });
  // The monitor reports an outage once. Each link would report it four times a second.
  return link.on("error", () => undefined);
}

/** In each failover, BullMQ closes its copy of a link and connects it again. It fetches no job until both are over. */
function reopenable(cluster: Cluster): Cluster {
  const duplicate = cluster.duplicate.bind(cluster);
  cluster.duplicate = (...changes) => reopenable(duplicate(...changes));

  // The client tries again when the nodes answer that the cluster is down, but never settles the first attempt.
  const connect = cluster.connect.bind(cluster);
  cluster.connect = () =>
    new Promise((resolve, reject) => {
      const fail = (): void => reject(new Error("Connection is closed."));
      cluster.once("close", fail);
      connect()
        .then(resolve, reject)
        .finally(() => cluster.off("close", fail));
    });

  // A redirection that arrives while the client closes adds a node to it, and the client would then never end.
  return cluster.on("+node", (node: Redis) => {
    if (cluster.status === "disconnecting") node.disconnect();
  });
}

/** One copy for all links, since BullMQ's scripts come to most of a megabyte. */
const scripts = new Map<string, string>();

/**
 * BullMQ needs a little memory to take a job, so a Redis at maxmemory could never drain. Redis lets a script go on
 * once it has written, and a deletion is a write that it always allows.
 */
function evenWhenFull(lua: string): string {
  const script = scripts.get(lua) ?? `redis.call("DEL", "${ABSENT_KEY}")\n${lua}`;
  scripts.set(lua, script);
  return script;
}
