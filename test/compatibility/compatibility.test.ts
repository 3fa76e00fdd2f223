import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { verifyEnvelope } from "@veto/attest";
import { VetoClient } from "@veto/client";
import { PREFIX } from "@veto/fleet";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";
import { restoreSnapshot, takeSnapshot } from "./snapshot.ts";

const SNAPSHOTS = join(import.meta.dirname, "snapshots");
const LONG = diffTask({}, "x".repeat(9000));
const attempt = (id, score) => diffTask({ id, series: "loop", review: { pass: true, score }, labels: { title: id } });

const POLICY = {
  test: { run: "sh check.sh; echo 1..1; echo ok 1 adds", report: { format: "tap" }, files: ["check.sh"], pin: true },
  paths: { forbid: ["secret"] },
  review: { required: true },
};

/** Leaves a tenant with reviews that are done, reported, cancelled, and waiting in each queue. */
async function fillWithThisRelease() {
  const cluster = await clusterForTest({ spawned: "VETO_TEST_CLI" in process.env });
  const [, worker, finalizer] = await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  await cluster.client.setTenant("team", { allowed_repos: ["/srv/git"], max_backlog: 50 });
  const { token } = await cluster.client.createToken({
    name: "ci",
    tenant: "team",
    scopes: ["read", "submit", "review"],
  });
  const client = new VetoClient({ url: cluster.url, token });
  await client.submit([attempt("done", 0.4), { ...LONG, id: "done-long" }]);
  const manifests = [await client.wait("done"), await client.wait("done-long")];
  // Defaults are written into a task's policy, so a changed default would turn a resubmission into a conflict.
  const repo = checkedRepository();
  const withPolicy = [
    repo.task("good", { id: "policy-done", policy: POLICY }),
    repo.task("good", { id: "policy-reported", policy: POLICY }),
    diffTask({ id: "policy-waiting", policy: POLICY, review: { pass: true } }),
  ];
  await cluster.client.submit(withPolicy[0]);
  await cluster.client.wait("policy-done");
  await finalizer.stop();
  await cluster.client.submit(withPolicy[1]);
  await expect.poll(() => worker.idsLogged("checked")).toContain("policy-reported");
  await client.submit([attempt("reported", 0.5)]);
  await expect.poll(() => worker.idsLogged("checked")).toContain("reported");
  await worker.stop();
  const commit = { kind: "commit", repo: "/srv/git/absent", head: "main" };
  await client.submit([{ ...LONG, id: "waiting" }, { ...commit, id: "waiting-commit" }, diffTask({ id: "cancelled" })]);
  await client.cancel("cancelled");
  await cluster.client.submit(withPolicy[2]);
  return { token, manifests, withPolicy, ...(await takeSnapshot(cluster.redis.admin, cluster.env.VETO_STORE)) };
}

async function expectToOpenWhole(file) {
  const snapshot = JSON.parse(readFileSync(file, "utf8"));
  const cluster = await clusterForTest();
  await restoreSnapshot(snapshot, cluster.redis.admin, cluster.env.VETO_STORE);
  await cluster.producer();
  const resubmitted = async () => (await cluster.client.submit(snapshot.withPolicy)).map(({ state }) => state);
  expect(await resubmitted()).toEqual(["done", "running", "queued"]);
  await Promise.all([cluster.worker(), cluster.finalizer()]);
  for (const { id } of snapshot.withPolicy) expect(await cluster.client.wait(id)).toMatchObject({ reasons: [] });
  expect(await resubmitted()).toEqual(["done", "done", "done"]);
  const client = new VetoClient({ url: cluster.url, token: snapshot.token });
  const keys = (await client.keys()).map(({ pem }) => pem);
  for (const manifest of snapshot.manifests) {
    expect(await client.wait(manifest.id)).toEqual(manifest);
    expect(verifyEnvelope(await client.attestation(manifest.id), keys)).toEqual(manifest);
  }
  expect(Buffer.from(await client.blob(snapshot.manifests[1].subject.patch_digest)).toString()).toBe(LONG.patch);
  const inFlight = await Promise.all(
    ["reported", "waiting", "waiting-commit", "cancelled"].map((id) => client.wait(id)),
  );
  expect(inFlight.map(({ outcome }) => outcome)).toEqual(["approved", "passed", "inconclusive", "cancelled"]);
  expect((await client.series("loop")).score_history).toEqual([0.4, 0.5]);
  expect(await client.submit([attempt("done", 0.4)])).toEqual([{ id: "done", state: "done" }]);
  expect((await client.list({ state: "done" })).reviews).toHaveLength(6);
  expect(await cluster.client.tenants()).toContainEqual(expect.objectContaining({ name: "team", max_backlog: 50 }));
}

test.each(readdirSync(SNAPSHOTS).filter((name) => !name.includes("busy")))(
  "the store and the Redis of %s open whole",
  (name) => expectToOpenWhole(join(SNAPSHOTS, name)),
);

// The v1 snapshots were written by the build of commit 8fec5c5. To keep a release's snapshot, name its dist/veto.js in
// VETO_TEST_CLI and a file in VETO_SNAPSHOT, and run one of the tests of "this release".
test("those of this release do too", async () => {
  const file = process.env.VETO_SNAPSHOT ?? join(scratchFolder(), "snapshot.json");
  writeFileSync(file, `${JSON.stringify(await fillWithThisRelease(), null, 2)}\n`);
  await expectToOpenWhole(file);
});

/** Leaves tasks that a dead worker holds, that wait for another attempt, and that wait in a series. */
async function busyWithThisRelease() {
  const cluster = await clusterForTest({ spawned: true, env: { VETO_BACKOFF_S: "1", VETO_LOCK_S: "2" } });
  const [, worker] = await Promise.all([cluster.producer(), cluster.worker()]);
  const [repo, held] = [checkedRepository(), heldCommand()];
  await cluster.client.submit([
    repo.task("absent", { id: "backing-off" }),
    repo.task("good", { id: "held", commands: held.commands }),
  ]);
  await expect.poll(held.pids).toHaveLength(1);
  await worker.kill();
  await cluster.client.submit([diffTask({ id: "outdated", series: "pr" }), diffTask({ id: "low", priority: "low" })]);
  return takeSnapshot(cluster.redis.admin, cluster.env.VETO_STORE);
}

async function expectToCarryOn(file) {
  const cluster = await clusterForTest({ env: { VETO_ALLOWED_REPOS: "/none" } });
  const { client, redis } = cluster;
  await restoreSnapshot(JSON.parse(readFileSync(file, "utf8")), redis.admin, cluster.env.VETO_STORE);
  await redis.admin.del("none", ...(await redis.admin.keys("*:lock")), ...(await redis.admin.keys("*:stalled-check")));
  await cluster.producer({ VETO_ALLOWED_REPOS: "/" });
  expect(await redis.admin.keys("veto:v1:*")).toEqual([]);
  await client.submit([diffTask({ id: "next", series: "pr", supersede: true })]);
  await Promise.all([cluster.worker(), cluster.finalizer()]);
  const manifests = await Promise.all(["backing-off", "held", "outdated", "low", "next"].map((id) => client.wait(id)));
  expect(manifests.map(({ outcome, reasons }) => reasons[0]?.code ?? outcome)).toEqual([
    "repo_unreachable",
    "repo_unreachable",
    "cancelled",
    "passed",
    "passed",
  ]);
  expect(manifests[0].run.attempts).toBe(3);
  expect([(await client.stats("1h")).in_flight, await redis.admin.hget(`${PREFIX}bytes`, "default")]).toEqual([0, "0"]);
}

test("tasks that the first release's workers held or had put off are carried on", () =>
  expectToCarryOn(join(SNAPSHOTS, "v1-busy.json")));

test("such tasks of this release are too", async () => {
  const file = process.env.VETO_SNAPSHOT ?? join(scratchFolder(), "snapshot.json");
  writeFileSync(file, `${JSON.stringify(await busyWithThisRelease(), null, 2)}\n`);
  await expectToCarryOn(file);
});

test("what a producer of the first release queues during an upgrade is taken over by the running services", async () => {
  const snapshot = JSON.parse(readFileSync(join(SNAPSHOTS, "v1-busy.json"), "utf8"));
  const { producer, worker, finalizer, client, redis } = await clusterForTest();
  await Promise.all([producer(), worker(), finalizer()]);
  await redis.admin.multi(snapshot.redis.map(([command, ...args]) => [command.toLowerCase(), ...args])).exec();
  await expect.poll(async () => (await client.list({ outcome: "passed" })).reviews).toHaveLength(2);
});
