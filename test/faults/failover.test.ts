import { veto } from "@veto/cli/testing";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { redisClusterForTest, sentinelForTest } from "../support/failover.ts";
import { metricValue } from "../support/fleet.ts";
import { proxyForTest } from "../support/proxy.ts";
import { redisForTest } from "../support/redis.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";
import { expectOneManifestEach, mixedTasks, trickle } from "./backlog.ts";

test.each([
  ["Sentinel", sentinelForTest],
  ["Cluster", redisClusterForTest],
])("on %s, every task gets exactly one manifest when the primary is killed in mid-backlog", async (_name, start) => {
  const server = await start();
  const cluster = await clusterForTest({ server, env: { VETO_LOCK_S: "3" } });
  const [producer, , finalizer] = await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  const cases = mixedTasks(40);
  await cluster.client.submit(cases.slice(0, 25).map(({ task }) => task));
  await expect.poll(() => finalizer.idsLogged("complete").length, { interval: 5 }).toBeGreaterThan(0);
  await (await server.primary()).kill();
  expect(finalizer.idsLogged("complete").length).toBeLessThan(25);
  await trickle(cluster.client, cases.slice(25), 50);
  // A replica may lack the news that a review is done, and the finalizer then counts it again.
  await expectOneManifestEach(cluster, cases, []);

  const [repo, held] = [checkedRepository(), heldCommand()];
  const policy = { bootstrap: { run: "true", network: true } };
  await cluster.client.submit([repo.task("good", { id: "held", policy, commands: held.commands })]);
  await expect.poll(held.pids).toHaveLength(1);
  expect(metricValue(await producer.metrics(), 'veto_queue_tasks{queue="run",state="held"}')).toBe(1);
  await cluster.client.cancel("held");
  await expect.poll(held.pids).toEqual([]);
  expect((await cluster.client.wait("held")).outcome).toBe("cancelled");
  for (const command of ["gc", "reindex"]) expect(await veto([command], cluster)).toMatchObject({ code: 0 });
  const wrong = { VETO_REDIS_URL: server.url.replace(/:p.*@/, ":guess@") };
  await expect(cluster.worker(wrong)).rejects.toThrow("WRONGPASS");
});

test("on Sentinel, a task that no replica has is not acknowledged", async () => {
  const server = await sentinelForTest({ downAfterMs: 60_000 });
  const { producer, request } = await clusterForTest({ server });
  await producer();
  const post = async () => (await request("POST", "/v1/reviews", { body: diffTask({ id: "a" }) })).status;
  const replicas = server.nodes.slice(1);
  for (const replica of replicas) replica.pause();
  expect([await post(), await post()]).toEqual([503, 503]);
  for (const replica of replicas) replica.resume();
  await expect.poll(post).toBe(202);
});

test("when the primary becomes a replica, the services follow its address to the new one", async () => {
  const old = await redisForTest({ settings: { "repl-diskless-sync-delay": 0 } });
  const next = await redisForTest({ settings: { replicaof: `127.0.0.1 ${old.port}` } });
  // Like a name in DNS, it leads only new connections elsewhere.
  const address = await proxyForTest(old.port);
  const server = { url: old.url.replace(`:${old.port}`, `:${address.port}`) };
  const { producer, worker, finalizer, client } = await clusterForTest({ server });
  const services = await Promise.all([producer(), worker(), finalizer()]);
  await expect.poll(() => old.admin.info("replication")).toContain("state=online");
  await next.admin.replicaof("NO", "ONE");
  await old.admin.replicaof("127.0.0.1", next.port);
  await expect.poll(services[0].readiness).toMatchObject({ ready: false, problems: { redis: expect.any(String) } });
  address.target = next.port;
  const receipts = await client.submit([diffTask(), checkedRepository().task("good")]);
  for (const { id } of receipts) expect((await client.wait(id)).reasons).toEqual([]);
  for (const { readiness } of services) await expect.poll(readiness).toMatchObject({ ready: true });
});

test("sentinels that have an ACL are given the user's name", async () => {
  const settings = { user: "veto on >secret ~* &* +@all" };
  const primary = await redisForTest({ settings });
  const sentinel = await redisForTest({
    settings: {
      ...settings,
      sentinel: [`monitor veto 127.0.0.1 ${primary.port} 1`, "auth-user veto veto", "auth-pass veto secret"],
    },
  });
  const { producer } = await clusterForTest({
    server: { url: `redis+sentinel://veto:secret@127.0.0.1:${sentinel.port}/veto` },
  });
  await expect.poll((await producer()).readiness).toMatchObject({ ready: true });
});
