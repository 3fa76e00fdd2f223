import { veto } from "@veto/cli/testing";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { metricValue } from "../support/fleet.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

/** A repository whose own policy asks for labels. */
function repositoryFor(labels) {
  const repo = checkedRepository();
  repo.commit({ ".veto.yml": `workers: [${labels}]\ntest:\n  run: sh check.sh\n` });
  repo.branch("change", { "notes.md": "newer\n" });
  return repo;
}

test("a task runs only on a worker with all its labels, whether the task or the base names them", async () => {
  const { producer, worker, finalizer, client } = await clusterForTest();
  const [{ metrics }, lacking] = await Promise.all([
    producer(),
    worker({ VETO_WORKER_LABELS: "arm64", VETO_NETWORK: "deny" }),
    finalizer(),
  ]);
  const repo = repositoryFor("GPU, arm64");
  const head = repo.git("rev-parse", "change").trim();
  await client.submit([
    repo.task("change", { id: "by-base", policy: { bootstrap: { run: "true", network: true } } }),
    checkedRepository().task("good", { id: "by-task", policy: { workers: ["gpu"] } }),
    diffTask({ id: "diff", policy: { workers: ["gpu"] } }),
  ]);
  expect((await client.wait("diff")).outcome).toBe("passed");
  await expect
    .poll(async () => metricValue(await metrics(), 'veto_queue_tasks{queue="labelled",state="waiting"}'))
    .toBe(2);
  repo.git("branch", "-f", "change", "bad");
  const fitting = await worker({ VETO_WORKER_LABELS: " gpu, ARM64,other" });
  expect(await client.wait("by-base")).toMatchObject({ outcome: "approved", subject: { head }, run: { attempts: 1 } });
  expect((await client.wait("by-task")).outcome).toBe("approved");
  expect([lacking.idsLogged("started"), fitting.idsLogged("checked").sort()]).toEqual([
    ["by-base"],
    ["by-base", "by-task"],
  ]);
});

test("a task ends no_worker once no worker with its labels has run for the wait, but a busy one counts", async () => {
  const { producer, worker, finalizer, client, redis } = await clusterForTest({ env: { VETO_WORKER_WAIT_S: "4" } });
  await Promise.all([producer(), worker({ VETO_WORKER_LABELS: "gpu" }), worker(), finalizer()]);
  const [repo, held] = [checkedRepository(), heldCommand()];
  const policy = { workers: ["gpu"] };
  await client.submit([
    repo.task("good", { id: "busy", policy, commands: held.commands }),
    repo.task("good", { id: "patient", policy }),
  ]);
  await expect.poll(held.pids).toHaveLength(1);
  await client.submit([repositoryFor("riscv").task("change", { id: "unserved" })]);
  expect(await client.wait("unserved")).toMatchObject({
    outcome: "inconclusive",
    reasons: [{ code: "no_worker", owner: "environment", message: expect.stringMatching(/riscv.* 4 s/) }],
  });
  await expect.poll(() => redis.admin.keys("*riscv*")).toEqual([]);
  held.release();
  expect((await client.wait("patient")).outcome).toBe("approved");
});

test("looking for stalled jobs leaves no key of a queue that has been retired", async () => {
  const { finalizer, redis } = await clusterForTest();
  await finalizer();
  const labelled = "veto:{v2}:labelled";
  await redis.admin.hset(labelled, "run+riscv", Number.MAX_SAFE_INTEGER);
  await expect.poll(() => redis.admin.keys("*riscv:meta")).toHaveLength(1);
  await redis.admin.hdel(labelled, "run+riscv");
  await expect.poll(() => redis.admin.keys("*riscv*")).toEqual([]);
});

test("a worker's queues share its slots, and take turns", async () => {
  const cluster = await clusterForTest();
  await Promise.all([cluster.producer(), cluster.finalizer()]);
  const repo = checkedRepository();
  const tasks = (name, workers) =>
    Array.from({ length: 8 }, (_, n) => repo.task("good", { id: name + n, policy: { workers } }));
  const receipts = await cluster.client.submit([...tasks("any", []), ...tasks("gpu", ["gpu"])]);
  const worker = await cluster.worker({ VETO_WORKER_LABELS: "gpu" });
  for (const { id } of receipts) expect((await cluster.client.wait(id)).run.attempts).toBe(1);
  const events = worker.logs().flatMap(({ msg }) => (msg === "started" || msg === "checked" ? msg : []));
  expect(events).toEqual(Array(16).fill(["started", "checked"]).flat());
  const firstHalf = worker.idsLogged("started").slice(0, 8);
  expect(new Set(firstHalf.map((id) => id.slice(0, 3))).size).toBe(2);
});

test("`veto review` on a machine without the labels says so at once", async () => {
  const args = ["review", "--repo", repositoryFor("gpu").path, "--base", "main", "--head", "change", "--json"];
  const review = async (env) => JSON.parse((await veto(args, { env: { VETO_DATA: scratchFolder(), ...env } })).out);
  expect((await review({})).reasons).toMatchObject([
    { code: "no_worker", message: expect.stringMatching(/gpu.*VETO_WORKER_LABELS/) },
  ]);
  expect((await review({ VETO_WORKER_LABELS: "gpu" })).outcome).toBe("passed");
});
