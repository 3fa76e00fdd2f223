import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { verifyEnvelope } from "@veto/attest";
import { VetoClient } from "@veto/client";
import { PREFIX } from "@veto/fleet";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";
import { addRecords, expectRecords, keyFiles } from "./records.ts";
import { restoreSnapshot, takeSnapshot } from "./snapshot.ts";

const SNAPSHOTS = join(import.meta.dirname, "snapshots");
const LONG = diffTask({}, "x".repeat(9000));
const attempt = (id, score) => diffTask({ id, series: "loop", review: { pass: true, score }, labels: { title: id } });

const POLICY = {
  test: { run: "sh check.sh; echo 1..1; echo ok 1 adds", report: { format: "tap" }, files: ["check.sh"], pin: true },
  paths: { forbid: ["secret"] },
  review: { required: true },
};

/** Its policy has only fields that every release knows. */
function plainRepository() {
  const repo = checkedRepository();
  repo.commit({ ".veto.yml": "test:\n  run: sh check.sh\n" });
  return repo;
}

/** Leaves a tenant with reviews that are done, reported, cancelled, and waiting in each queue. */
async function fillWithThisRelease() {
  const spawned = "VETO_TEST_CLI" in process.env;
  // Without a forge key, the second release used the workers' key in its place.
  const env = {
    ...keyFiles(),
    ...(spawned && { VETO_FORGE_KEY: "" }),
    VETO_ALLOWED_WEBHOOKS: "https://hooks.example.com",
  };
  const cluster = await clusterForTest({ spawned, env });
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
  const repo = plainRepository();
  const withPolicy = [
    repo.task("good", { id: "policy-done", policy: POLICY }),
    repo.task("good", { id: "policy-reported", policy: POLICY }),
    diffTask({ id: "policy-waiting", policy: POLICY, review: { pass: true } }),
  ];
  await cluster.client.submit(withPolicy[0]);
  await cluster.client.wait("policy-done");
  const records = await addRecords(cluster);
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
  return {
    token,
    manifests,
    withPolicy,
    records,
    ...(await takeSnapshot(cluster.redis.admin, cluster.env.VETO_STORE)),
  };
}

async function expectToOpenWhole(file, { isCurrent = false } = {}) {
  const snapshot = JSON.parse(readFileSync(file, "utf8"));
  const cluster = await clusterForTest({ env: keyFiles() });
  await restoreSnapshot(snapshot, cluster.redis.admin, cluster.env.VETO_STORE);
  await cluster.producer();
  const resubmitted = async () => (await cluster.client.submit(snapshot.withPolicy)).map(({ state }) => state);
  expect(await resubmitted()).toEqual(["done", "running", "queued"]);
  await Promise.all([cluster.worker(), cluster.finalizer()]);
  const [done, reported, waiting] = await Promise.all(snapshot.withPolicy.map(({ id }) => cluster.client.wait(id)));
  expect([done.reasons, waiting.reasons]).toEqual([[], []]);
  // A report that lacks one of today's checks is reviewed again, and a snapshot's repository is no longer there.
  expect(reported.reasons.filter(({ code }) => isCurrent || code !== "repo_unreachable")).toEqual([]);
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
  expect(await cluster.client.setTenant("team", { max_slots: 2 })).toMatchObject({ max_backlog: 50, max_slots: 2 });
  if (snapshot.records) await expectRecords(snapshot.records, cluster);
}

test.each(readdirSync(SNAPSHOTS).filter((name) => !name.includes("busy")))(
  "the store and the Redis of %s open whole",
  (name) => expectToOpenWhole(join(SNAPSHOTS, name)),
);

// The v1 snapshots were written by the build of commit 8fec5c5, and the v2 ones by that of cef74d6. To keep a release's
// snapshot, name its dist/veto.js in VETO_TEST_CLI and a file in VETO_SNAPSHOT, and run one of the tests of "this release".
test("those of this release do too", async () => {
  const file = process.env.VETO_SNAPSHOT ?? join(scratchFolder(), "snapshot.json");
  writeFileSync(file, `${JSON.stringify(await fillWithThisRelease(), null, 2)}\n`);
  await expectToOpenWhole(file, { isCurrent: !("VETO_TEST_CLI" in process.env) });
});

/** Leaves tasks that a dead worker holds, that wait for another attempt, and that wait in a series. */
async function busyWithThisRelease() {
  const cluster = await clusterForTest({ spawned: true, env: { VETO_BACKOFF_S: "1", VETO_LOCK_S: "2" } });
  const [, worker] = await Promise.all([cluster.producer(), cluster.worker()]);
  const [repo, held] = [plainRepository(), heldCommand()];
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

test.each(["v1", "v2"])("tasks that the workers of %s held or had put off are carried on", (version) =>
  expectToCarryOn(join(SNAPSHOTS, `${version}-busy.json`)),
);

test("such tasks of this release are too", async () => {
  const file = process.env.VETO_SNAPSHOT ?? join(scratchFolder(), "snapshot.json");
  writeFileSync(file, `${JSON.stringify(await busyWithThisRelease(), null, 2)}\n`);
  await expectToCarryOn(file);
});

test("a producer with no forge key, or with the workers' key for one, refuses a store that has forges", async () => {
  const keys = keyFiles();
  const cluster = await clusterForTest({ env: keys });
  const snapshot = JSON.parse(readFileSync(join(SNAPSHOTS, "v2.json"), "utf8"));
  await restoreSnapshot(snapshot, cluster.redis.admin, cluster.env.VETO_STORE);
  await expect(cluster.producer({ VETO_FORGE_KEY: "" })).rejects.toThrow(/need a key of their own.*VETO_FORGE_KEY/);
  await expect(cluster.producer({ VETO_FORGE_KEY: keys.VETO_SECRETS_KEY })).rejects.toThrow("the same key");
});
