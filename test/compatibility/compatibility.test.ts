import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { verifyEnvelope } from "@veto/attest";
import { VetoClient } from "@veto/client";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository, diffTask } from "../support/tasks.ts";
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
  const cluster = await clusterForTest();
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

test.each(readdirSync(SNAPSHOTS))("the store and the Redis of %s open whole", (name) =>
  expectToOpenWhole(join(SNAPSHOTS, name)),
);

// v1.json was written by the build of commit 8fec5c5. For a new format version, keep the snapshot: VETO_SNAPSHOT=test/compatibility/snapshots/v2.json
test("those of this release do too", async () => {
  const file = process.env.VETO_SNAPSHOT ?? join(scratchFolder(), "snapshot.json");
  writeFileSync(file, `${JSON.stringify(await fillWithThisRelease(), null, 2)}\n`);
  await expectToOpenWhole(file);
});
