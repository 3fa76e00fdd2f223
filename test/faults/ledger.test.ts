import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateKeyPem } from "@veto/attest";
import { PREFIX, refOf } from "@veto/fleet";
import { expect, test } from "vitest";
import { clusterForTest, request } from "../support/cluster.ts";
import { fleetForTest, metricValue } from "../support/fleet.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

const outcomesOf = (client, ids) => Promise.all(ids.map(async (id) => (await client.wait(id)).outcome));

test("a task whose job was removed from BullMQ, or damaged, gets a new one", async () => {
  const { producer, worker, finalizer, client, redis } = await clusterForTest({ env: { VETO_DRAIN_S: "0" } });
  const [, first] = await Promise.all([producer(), worker()]);
  const held = heldCommand();
  await client.submit([checkedRepository().task("good", { id: "held", commands: held.commands })]);
  await expect.poll(held.pids).toHaveLength(1);
  await first.stop();
  await client.submit([diffTask({ id: "waiting" })]);
  await redis.admin.del(await redis.admin.keys("*:bull:run:*"));
  await redis.admin.hset((await redis.admin.keys("*:bull:inspect:default-*"))[0], "data", "{}");
  await Promise.all([worker(), finalizer()]);
  await expect.poll(held.pids).toHaveLength(1);
  held.release();
  expect(await outcomesOf(client, ["held", "waiting"])).toEqual(["approved", "passed"]);
});

test("an unreadable report ends as internal_error and holds up no other, and no report can alter the reply", async () => {
  const { producer, worker, finalizer, client, redis } = await clusterForTest();
  await Promise.all([producer(), worker()]);
  await client.submit([
    diffTask({ id: "torn" }),
    diffTask({ id: "whole" }),
    diffTask({ id: "refused", review: { pass: false } }),
  ]);
  const key = (id) => `${PREFIX}task:${refOf("default", id)}`;
  await expect.poll(() => redis.admin.hget(key("refused"), "report")).toBeTruthy();
  const passing = JSON.parse(await redis.admin.hget(key("whole"), "report"));
  await redis.admin.hset(
    key("refused"),
    "report",
    JSON.stringify({ ...passing, task: diffTask({ review: { pass: true } }) }),
  );
  await redis.admin.hset(key("torn"), "report", '{"checks": [');
  await finalizer();
  expect(await outcomesOf(client, ["torn", "whole", "refused"])).toEqual(["inconclusive", "passed", "rejected"]);
  expect((await client.wait("torn")).reasons[0].code).toBe("internal_error");
});

test("only the environment's faults are tried again", async () => {
  const { client, metrics } = await fleetForTest();
  const repo = checkedRepository();
  const receipts = await client.submit([
    repo.task("absent"),
    repo.task("bad"),
    repo.task("absent", { review: { pass: false } }),
  ]);
  const manifests = await Promise.all(receipts.map(({ id }) => client.wait(id)));
  expect(manifests.map(({ reasons, run }) => [reasons[0].code, run.attempts])).toEqual([
    ["commit_missing", 3],
    ["tests_failed", 1],
    ["review_rejected", 1],
  ]);
  expect(metricValue(await metrics(), 'veto_retries_total{cause="environment"}')).toBe(2);
});

test("a full store refuses new tasks, and a review under way waits for it without using an attempt", async () => {
  const store = join(scratchFolder(), "store");
  const VETO_SIGNING_KEY = join(scratchFolder(), "key.pem");
  writeFileSync(VETO_SIGNING_KEY, generateKeyPem());
  const fleet = await fleetForTest({ env: { VETO_STORE: store, VETO_SIGNING_KEY }, spawned: true, smallDisk: store });
  const held = heldCommand();
  await fleet.client.submit([
    checkedRepository().task("good", { id: "held", commands: { test: `echo log; ${held.commands.test}` } }),
  ]);
  await expect.poll(held.pids).toHaveLength(1);
  const filler = `/proc/${fleet.child.pid}/root${store}/filler`;
  expect(() => writeFileSync(filler, Buffer.alloc(100e6))).toThrow("ENOSPC");
  await expect.poll(fleet.readiness).toMatchObject({ problems: { store: expect.stringContaining("ENOSPC") } });
  expect((await request(fleet.url, "POST", "/v1/reviews", { token: fleet.token, body: diffTask() })).status).toBe(503);
  held.release();
  await expect.poll(async () => metricValue(await fleet.metrics(), 'veto_retries_total{cause="store"}')).toBe(1);
  rmSync(filler);
  expect(await fleet.client.wait("held")).toMatchObject({ outcome: "approved", run: { attempts: 1 } });
});

test("a finished review can be read while Redis is down, and an unknown one is not called absent", async () => {
  const { producer, worker, finalizer, client, redis, request } = await clusterForTest();
  await Promise.all([producer(), worker(), finalizer()]);
  await client.submit([diffTask({ id: "done" })]);
  await client.wait("done");
  await redis.kill();
  const statuses = await Promise.all(
    ["done", "unknown"].map(async (id) => (await request("GET", `/v1/reviews/${id}`)).status),
  );
  expect(statuses).toEqual([200, 503]);
});

test("an attempt still ends when its series' last record is damaged", async () => {
  const { client, data } = await fleetForTest();
  await client.submit([diffTask({ id: "first", series: "s" })]);
  await client.wait("first");
  const files = readdirSync(join(data, "store"), { recursive: true, withFileTypes: true });
  const [record] = files.filter((file) => file.isFile() && file.parentPath.endsWith("/series"));
  rmSync(join(record.parentPath, record.name));
  writeFileSync(join(record.parentPath, record.name), "{");
  await client.submit([diffTask({ id: "second", series: "s" })]);
  expect(await client.wait("second")).toMatchObject({ outcome: "passed", warnings: [{ code: "series_damaged" }] });
});
