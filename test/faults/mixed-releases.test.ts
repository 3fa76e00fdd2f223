import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createSigner, verifyEnvelope } from "@veto/attest";
import { PREFIX, refOf } from "@veto/fleet";
import { openStore } from "@veto/store";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { metricValue } from "../support/fleet.ts";
import { diffTask } from "../support/tasks.ts";

const keyOf = (id) => `${PREFIX}task:${refOf("default", id)}`;
const POLICY = { test: { run: "true", report: { format: "tap" } }, warn: ["coverage_low"] };

/** Rewrites a field of each task in Redis, and returns the function that puts them back, as an upgrade in effect does. */
async function rewrite({ admin }, field, edits) {
  const ids = Object.keys(edits);
  const texts = await Promise.all(ids.map((id) => admin.hget(keyOf(id), field)));
  const write = (edit) => Promise.all(ids.map((id, at) => admin.hset(keyOf(id), field, edit(id, texts[at]))));
  await write((id, text) => text.replace(...edits[id]));
  return () => write((_id, text) => text);
}

async function expectLeft(service, queue, ids, client) {
  await client.submit([diffTask({ id: "beside" })]);
  expect((await client.wait("beside")).outcome).toBe("passed");
  const left = async () => metricValue(await service.metrics(), `veto_newer_work_total{queue="${queue}"}`);
  await expect.poll(left).toBeGreaterThanOrEqual(2 * ids.length);
  expect(ids).toContain(service.idsLogged("left for a newer release")[0]);
  const unfinished = (await client.list()).reviews.filter(({ state }) => state !== "done");
  expect(unfinished.map(({ id }) => id).sort()).toEqual(ids.toSorted());
}

async function expectFirstAttempts(ids, client) {
  for (const id of ids) expect(await client.wait(id)).toMatchObject({ outcome: "passed", run: { attempts: 1 } });
}

test("a newer release's task waits for a newer worker, with its attempts unused, and can be cancelled", async () => {
  const { producer, worker, finalizer, client, redis } = await clusterForTest();
  await Promise.all([producer(), finalizer()]);
  const edits = {
    field: ['"kind"', '"later":1,"kind"'],
    outer: ['"tenant"', '"later":1,"tenant"'],
    nested: ['"format"', '"later":1,"format"'],
    value: ['"tap"', '"later"'],
    kind: ['"kind":"patch"', '"kind":"later"'],
  };
  await client.submit(Object.keys(edits).map((id) => diffTask({ id, policy: POLICY })));
  const restore = await rewrite(redis, "body", edits);
  await expectLeft(await worker(), "inspect", Object.keys(edits), client);
  await client.cancel("field");
  expect(await client.wait("field")).toMatchObject({ outcome: "cancelled", task: { later: 1 } });
  await restore();
  await expectFirstAttempts(["outer", "nested", "value", "kind"], client);
});

test("a newer release's report waits for a newer finalizer", async () => {
  const { producer, worker, finalizer, client, redis } = await clusterForTest();
  await Promise.all([producer(), worker()]);
  const edits = {
    field: ['"checks"', '"later":1,"checks"'],
    policy: ['"limits":{', '"limits":{"later":1,'],
    reason: ['"objections":[]', '"objections":[{"code":"later","message":""}]'],
  };
  const ids = Object.keys(edits);
  await client.submit(ids.map((id) => diffTask({ id })));
  for (const id of ids) await expect.poll(() => redis.admin.hget(keyOf(id), "report")).toBeTruthy();
  const restore = await rewrite(redis, "report", edits);
  await expectLeft(await finalizer(), "finalize", ids, client);
  await restore();
  await expectFirstAttempts(ids, client);
});

test("an older release's report, which lacks a check, is reviewed again", async () => {
  const { producer, worker, finalizer, client, redis } = await clusterForTest();
  await Promise.all([producer(), worker()]);
  await client.submit([diffTask({ id: "older" })]);
  await expect.poll(() => redis.admin.hget(keyOf("older"), "report")).toBeTruthy();
  await rewrite(redis, "report", { older: [/"checks":\[\{"name":"/, "$&former-"] });
  await finalizer();
  expect(await client.wait("older")).toMatchObject({ outcome: "passed", run: { attempts: 2 } });
});

test("a damaged task is listed, and ends in a manifest", async () => {
  const { producer, worker, finalizer, client, redis } = await clusterForTest();
  await producer();
  const edits = { "cut|off": [/.{20}$/, ""], lacking: ['"patch":', '"pitch":'], mistyped: ['"operator"', "7"] };
  await client.submit(Object.keys(edits).map((id) => diffTask({ id })));
  await rewrite(redis, "body", edits);
  expect((await client.list()).reviews).toHaveLength(3);
  await Promise.all([worker(), finalizer()]);
  for (const id of Object.keys(edits)) {
    const reasons = [{ code: "internal_error", message: expect.stringContaining("the queued task cannot be read") }];
    expect(await client.wait(id)).toMatchObject({ id, outcome: "inconclusive", reasons });
  }
});

test("a newer release's manifest is served, read and verified whole", async () => {
  const { producer, worker, finalizer, client, env, folder } = await clusterForTest();
  await Promise.all([producer(), worker(), finalizer()]);
  await client.submit([diffTask({ id: "now", policy: POLICY })]);
  const now = await client.wait("now");
  const test = { run: "true", timeout_s: 1e9, report: { format: "later", later: [1] } };
  const policy = { ...now.policy, version: 3, later: {}, warn: ["later"], test };
  const checks = [{ name: "later", status: "pass", message: "", later: 1 }];
  const task = { ...now.task, policy, priority: "later", later: 1 };
  const manifest = { ...now, id: "later", later: 1, task, policy, checks, run: { ...now.run, later: 1 } };
  const signer = createSigner(readFileSync(join(folder, "signing.pem"), "utf8"));
  const store = await openStore(env.VETO_STORE);
  await store.tenant("default").add([{ manifest, envelope: signer.sign(manifest) }]);
  store.close();
  expect(await client.wait("later")).toEqual(manifest);
  expect(verifyEnvelope(await client.attestation("later"), [signer.publicPem])).toEqual(manifest);
});
