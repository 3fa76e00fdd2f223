// Redis with a replica that can take over: under Sentinel, and as a cluster.
import { PREFIX } from "@veto/fleet";
import { expect } from "vitest";
import { proxyForTest } from "./proxy.ts";
import { freePort, REDIS_PASSWORD, redisForTest } from "./redis.ts";

const LOGIN = `:${encodeURIComponent(REDIS_PASSWORD)}@`;
const QUICK_SYNC = { "repl-diskless-sync-delay": 0 };

const some = (count, start) => Promise.all(Array.from({ length: count }, start));
const addresses = (servers) => servers.map(({ port }) => `127.0.0.1:${port}`).join(",");
const replicasOf = async ({ admin }) => (await admin.info("replication")).match(/state=online/g)?.length ?? 0;

/** A primary, two replicas and three sentinels. Each of the first three is reached only through its `proxy`. */
export async function sentinelForTest({ settings = {}, downAfterMs = 1000 } = {}) {
  const nodes = [];
  for (const proxy of await some(3, () => proxyForTest())) {
    const replicaof = nodes[0] ? `127.0.0.1 ${nodes[0].proxy.port}` : [];
    const own = { replicaof, "replica-announce-port": proxy.port, "min-replicas-to-write": 1 };
    const node = await redisForTest({ settings: { ...QUICK_SYNC, ...own, ...settings } });
    proxy.target = node.port;
    nodes.push({ ...node, proxy });
  }
  await expect.poll(() => replicasOf(nodes[0])).toBe(2);
  const sentinel = [
    `monitor veto 127.0.0.1 ${nodes[0].proxy.port} 2`,
    `auth-pass veto ${JSON.stringify(REDIS_PASSWORD)}`,
    `down-after-milliseconds veto ${downAfterMs}`,
    `failover-timeout veto ${downAfterMs * 4}`,
  ];
  const sentinels = await some(3, () => redisForTest({ settings: { sentinel } }));
  for (const { admin } of sentinels) {
    await expect.poll(() => admin.info("sentinel")).toContain("slaves=2,sentinels=3");
  }
  const primary = async () => {
    const [, port] = await sentinels[0].admin.call("SENTINEL", "get-master-addr-by-name", "veto");
    return nodes.find(({ proxy }) => proxy.port === Number(port));
  };
  const isWhole = async () => (await replicasOf(await primary())) === 2;
  const failovers = async () => {
    const reply = await sentinels[0].admin.call("SENTINEL", "master", "veto");
    return Number(reply["config-epoch"] ?? reply[reply.indexOf("config-epoch") + 1]);
  };
  return { failovers, url: `redis+sentinel://${LOGIN}${addresses(sentinels)}/veto`, nodes, primary, isWhole };
}

/** Three primaries, and a replica of the one that has the fleet's keys. */
export async function redisClusterForTest() {
  const nodes = await some(4, async () => {
    const bus = await freePort();
    const settings = {
      "cluster-enabled": "yes",
      "cluster-port": bus,
      "cluster-replica-validity-factor": 0,
      ...QUICK_SYNC,
    };
    return { ...(await redisForTest({ settings })), bus };
  });
  const [first, , , replica] = nodes;
  const slot = await first.admin.cluster("KEYSLOT", PREFIX);
  const share = Math.ceil(16_384 / 3);
  for (const [index, { admin }] of nodes.entries()) {
    await admin.cluster("SET-CONFIG-EPOCH", index + 1);
    if (index < 3) await admin.cluster("ADDSLOTSRANGE", index * share, Math.min(16_384, (index + 1) * share) - 1);
  }
  for (const { admin } of nodes) for (const { port, bus } of nodes) await admin.cluster("MEET", "127.0.0.1", port, bus);
  const owner = nodes[Math.floor(slot / share)];
  const ownerId = await owner.admin.cluster("MYID");
  await expect.poll(() => replica.admin.cluster("REPLICATE", ownerId)).toBe("OK");
  await expect.poll(() => replicasOf(owner)).toBe(1);
  for (const { admin } of nodes) {
    await expect.poll(() => admin.cluster("INFO")).toContain("cluster_state:ok");
    await expect.poll(() => admin.cluster("NODES")).toContain(`slave ${ownerId}`);
  }
  // Not from the start, when a busy machine would time out the handshakes.
  for (const { admin } of nodes) await admin.config("SET", "cluster-node-timeout", 3000);
  const primary = async () => ((await owner.admin.role())[0] === "master" ? owner : replica);
  return { url: `redis+cluster://${LOGIN}${addresses(nodes.slice(0, 3))}`, nodes, primary };
}
