import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { veto } from "@veto/cli/testing";
import { PREFIX } from "@veto/fleet";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

const usedBytes = async ({ admin }) => Number(/used_memory:(\d+)/.exec(await admin.info("memory"))[1]);
const poster =
  ({ request }) =>
  async () =>
    (await request("POST", "/v1/reviews", { body: diffTask() })).status;
const inFlight = async ({ client }) => (await client.stats("1h")).in_flight;

test("a Redis whose backlog exceeds maxmemory refuses new tasks, and drains until it takes them again", async () => {
  const cluster = await clusterForTest();
  const { client, redis } = cluster;
  const { readiness } = await cluster.producer();
  await client.submit(Array.from({ length: 1000 }, () => diffTask({}, "x".repeat(8000))));
  await client.submit(["commit", "cancelled"].map((id) => checkedRepository().task("good", { id })));
  await redis.admin.config("SET", "maxmemory", Math.round((await usedBytes(redis)) * 0.7));
  await expect(redis.admin.set("any", 1)).rejects.toThrow("OOM");
  await expect.poll(poster(cluster)).toBe(503);
  await expect.poll(readiness).toMatchObject({ problems: { redis_space: expect.stringContaining("Redis is full") } });
  await client.cancel("cancelled");
  const worker = await cluster.worker();
  await expect.poll(() => worker.idsLogged("checked").length).toBeGreaterThan(256);
  await expect.poll(worker.readiness).toMatchObject({ problems: { redis_room: expect.stringContaining("finalizer") } });
  const finalizer = await cluster.finalizer();
  await expect.poll(() => finalizer.idsLogged("complete").length).toBeGreaterThanOrEqual(1002);
  expect([(await client.wait("commit")).outcome, (await client.wait("cancelled")).outcome]).toEqual([
    "approved",
    "cancelled",
  ]);
  await expect.poll(poster(cluster)).toBe(202);
});

test("an index that fills Redis gives way, and its reviews still open", async () => {
  const cluster = await clusterForTest();
  const { client, redis } = cluster;
  await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  const labels = { a: "a".repeat(1000), b: "b".repeat(1000), c: "c".repeat(1000) };
  const [oldest] = await client.submit(Array(1000).fill(diffTask({ labels })));
  await expect.poll(() => inFlight(cluster)).toBe(0);
  await redis.admin.config("SET", "maxmemory", Math.round((await usedBytes(redis)) * 0.9));
  await expect.poll(poster(cluster)).toBe(202);
  expect(await redis.admin.zcard(`${PREFIX}done:default`)).toSatisfy((rows) => rows > 0 && rows < 1000);
  expect((await client.wait(oldest.id)).outcome).toBe("passed");
});

test("under an ACL without channels, a superseded task is cancelled, and waiting requests are answered", async () => {
  const cluster = await clusterForTest();
  await cluster.redis.admin.acl("SETUSER", "veto", "on", ">secret", "~veto:*", "resetchannels", "+@all");
  const env = { VETO_REDIS_URL: `redis://veto:secret@127.0.0.1:${cluster.redis.port}` };
  await Promise.all([cluster.producer(env), cluster.worker(env), cluster.finalizer(env)]);
  const [repo, held] = [checkedRepository(), heldCommand()];
  await cluster.client.submit([repo.task("good", { id: "first", series: "pr", commands: held.commands })]);
  await expect.poll(held.pids).toHaveLength(1);
  const waiting = cluster.request("GET", "/v1/reviews/first?wait=300");
  await cluster.client.submit([repo.task("good", { id: "second", series: "pr", supersede: true })]);
  expect([(await waiting).json.manifest.outcome, (await cluster.client.wait("second")).outcome]).toEqual([
    "cancelled",
    "approved",
  ]);
  expect(held.pids()).toEqual([]);
});

const REFUSALS = {
  NOREPLICAS: {
    cause: ({ admin }) => admin.config("SET", "min-replicas-to-write", 1),
    fix: ({ admin }) => admin.config("SET", "min-replicas-to-write", 0),
  },
  MISCONF: {
    // A folder in the snapshot's place makes every save fail.
    async cause({ admin, dir }) {
      mkdirSync(join(dir, "dump.rdb"));
      await admin.config("SET", "save", "3600 1000000");
      await admin.bgsave();
    },
    async fix({ admin, dir }) {
      rmSync(join(dir, "dump.rdb"), { recursive: true });
      await admin.bgsave();
    },
  },
};

test.each(Object.keys(REFUSALS))("under %s no service is ready, each says why, and all come back", async (code) => {
  const cluster = await clusterForTest();
  const { client, redis } = cluster;
  const producer = await cluster.producer();
  await client.submit([diffTask({ id: "before" })]);
  await REFUSALS[code].cause(redis);
  await expect.poll(poster(cluster)).toBe(503);
  const services = [producer, ...(await Promise.all([cluster.worker(), cluster.finalizer()]))];
  for (const { readiness } of services) {
    await expect.poll(readiness).toMatchObject({ ready: false, problems: { redis: expect.stringContaining(code) } });
  }
  await REFUSALS[code].fix(redis);
  await client.submit([diffTask({ id: "after" })]);
  for (const id of ["before", "after"])
    expect(await client.wait(id)).toMatchObject({ outcome: "passed", run: { attempts: 1 } });
});

test("a service with another store than its Redis's refuses to start, and names both", async () => {
  const cluster = await clusterForTest();
  const producer = await cluster.producer();
  const other = { VETO_STORE: join(cluster.folder, "other") };
  const both = new RegExp(`belongs to the store ${cluster.env.VETO_STORE}, but VETO_STORE is ${other.VETO_STORE}`);
  for (const start of [cluster.worker, cluster.finalizer]) await expect(start(other)).rejects.toThrow(both);
  expect(await veto(["reindex", "--adopt-store"], { env: { ...cluster.env, ...other } })).toMatchObject({ code: 0 });
  await cluster.worker(other);
  await expect
    .poll(producer.readiness)
    .toMatchObject({ problems: { redis: expect.stringContaining(other.VETO_STORE) } });
});

test("a service that restarts while its store's folder is gone does not make it anew, and waits for it", async () => {
  const { producer, finalizer, env, folder } = await clusterForTest();
  await (await finalizer()).stop();
  renameSync(env.VETO_STORE, join(folder, "away"));
  const services = await Promise.all([producer(), finalizer()]);
  for (const { readiness } of services) expect((await readiness()).problems.store).toContain("is gone");
  expect(existsSync(env.VETO_STORE)).toBe(false);
  renameSync(join(folder, "away"), env.VETO_STORE);
  for (const { readiness } of services) await expect.poll(readiness).toMatchObject({ ready: true });
});
