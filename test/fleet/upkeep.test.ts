import { join } from "node:path";
import { verifyEnvelope } from "@veto/attest";
import { veto } from "@veto/cli/testing";
import { sha256 } from "@veto/core";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository, diffTask } from "../support/tasks.ts";

async function fullCluster(options?) {
  const cluster = await clusterForTest(options);
  const [, worker, finalizer] = await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  const review = async (task) => cluster.client.wait((await cluster.client.submit([task]))[0].id);
  return { ...cluster, review, running: { worker, finalizer } };
}

test("after Redis has lost everything, reviews still open, ids still hold, and reindex brings back the list", async () => {
  const { client, redis, env, review, request } = await fullCluster();
  const manifests = [await review(diffTask({ id: "a" })), await review(diffTask({ id: "b", patch: "" }))];
  const index = async () => [
    await client.list({}),
    (await client.stats("7d")).buckets.map(({ outcomes }) => outcomes).filter((counts) => Object.keys(counts).length),
  ];
  const before = await index();
  await redis.admin.flushall();
  expect([await client.wait("a"), (await client.list({})).reviews]).toEqual([manifests[0], []]);
  expect((await request("POST", "/v1/reviews", { body: diffTask({ id: "b" }) })).status).toBe(409);
  expect((await veto(["reindex"], { env })).out).toBe("default: 2 reviews\n");
  expect(JSON.parse((await veto(["reindex", "--json"], { env })).out)).toEqual({ tenants: { default: 2 }, damaged: 0 });
  expect(await index()).toEqual(before);
});

test("the index is bounded, and a finished task leaves nothing else in Redis", async () => {
  const { client, redis } = await fullCluster({ env: { VETO_INDEX_SIZE: "5" } });
  const receipts = await client.submit(
    Array.from({ length: 200 }, (_, n) => diffTask({ id: `n${1000 + n}`, series: n % 50 ? undefined : "s" })),
  );
  await Promise.all(receipts.map(({ id }) => client.wait(id)));
  expect((await client.list({})).reviews.map(({ id }) => id)).toEqual(
    receipts
      .slice(-5)
      .reverse()
      .map(({ id }) => id),
  );
  await expect
    .poll(async () =>
      (await redis.admin.keys("*")).filter((key) => /:(task|in|open|series|slots):|:outbox|:default-/.test(key)),
    )
    .toEqual([]);
});

test("gc removes old logs and caches, but no manifest and no input of a waiting task", async () => {
  const cluster = await fullCluster();
  const { client, review, running } = cluster;
  const manifest = await review(checkedRepository().task("bad"));
  await running.worker.stop();
  const waiting = diffTask({ id: "waiting" }, "x".repeat(20_000));
  await client.submit([waiting]);
  const gc = (...flags) => veto(["gc", ...flags], { env: { ...cluster.env, VETO_DATA: running.worker.data } });
  const hasLog = async () => (await cluster.request("GET", `/v1/blobs/${manifest.artifacts.test_log}`)).status === 200;
  expect((await gc()).out).toContain("removed 0 blobs");
  expect((await gc("--logs-days", "0", "--cache-gb", "0", "--dry-run")).out).toContain("would remove");
  expect(await hasLog()).toBe(true);
  const { store, caches } = JSON.parse((await gc("--logs-days", "0", "--cache-gb", "0", "--json")).out);
  expect([await hasLog(), store.blobs, caches.bytes, caches.removed_entries > 0]).toEqual([false, 1, 0, true]);
  expect(await client.wait(manifest.id)).toEqual(manifest);
  await cluster.worker();
  expect(await client.wait("waiting")).toMatchObject({
    outcome: "passed",
    subject: { patch_digest: sha256(waiting.patch) },
  });
});

test("after the key is rotated, old and new manifests verify", async () => {
  const cluster = await fullCluster();
  await cluster.review(diffTask({ id: "old" }));
  await cluster.running.finalizer.stop();
  const file = join(cluster.folder, "next.pem");
  const { out: publicPem } = await veto(["keygen", file]);
  expect(await veto(["keygen", file])).toMatchObject({ code: 2, err: expect.stringContaining("never overwritten") });
  await cluster.finalizer({ VETO_SIGNING_KEY: file });
  await cluster.review(diffTask({ id: "new" }));
  const [old, fresh] = await Promise.all(["old", "new"].map((id) => cluster.client.attestation(id)));
  expect((await cluster.request("GET", "/v1/key")).text).toBe(publicPem);
  expect(() => verifyEnvelope(old, [publicPem])).toThrow();
  const all = (await cluster.client.keys()).map(({ pem }) => pem);
  expect([old, fresh].map((envelope) => verifyEnvelope(envelope, all).id)).toEqual(["old", "new"]);
});

test("doctor passes a sound machine, and says how to fix each part of a broken one", async () => {
  const cluster = await clusterForTest({ redis: { password: "", settings: { appendonly: "no" } } });
  expect(await veto(["doctor"], { env: cluster.env })).toMatchObject({
    code: 0,
    out: expect.stringMatching(/set appendonly yes.*needs no password/s),
  });
  expect((await veto(["doctor"], { env: { VETO_DATA: scratchFolder() } })).out).toContain("runs its own");
  await cluster.redis.kill();
  const broken = {
    ...cluster.env,
    PATH: "/none",
    VETO_TOOLS: "/none",
    VETO_STORE: "/dev/null/store",
    VETO_MIN_FREE_MB: "1e12",
  };
  const { code, out } = await veto(["doctor", "--json"], { env: broken });
  expect([
    code,
    JSON.parse(out)
      .checks.filter(({ ok, fix }) => !ok && fix)
      .map(({ name }) => name),
  ]).toEqual([1, ["git", "sandbox", "redis", "store", "disk"]]);
});
