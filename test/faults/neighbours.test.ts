// One tenant, repository or request must not hold up the others.
import { once } from "node:events";
import { createServer } from "node:net";
import { LIMITS } from "@veto/core";
import { expect, onTestFinished, test } from "vitest";
import { clusterForTest, teamOn } from "../support/cluster.ts";
import { metricValue } from "../support/fleet.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

test("while one git host hangs, other repositories go on, and a metric shows it", async () => {
  const sockets = new Set();
  const host = createServer((socket) => sockets.add(socket.on("error", () => {})));
  const hangUp = () => host.close() && sockets.forEach((socket) => void socket.destroy());
  await once(host.listen(0, "127.0.0.1"), "listening");
  onTestFinished(hangUp);
  const origin = `git://127.0.0.1:${host.address().port}`;
  const cluster = await clusterForTest({ env: { VETO_ALLOWED_REPOS: `/,${origin}`, VETO_ATTEMPTS: "1" } });
  const { client } = cluster;
  const [, worker] = await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  const repo = checkedRepository();
  const stuck = await client.submit(["a", "b", "c"].map((name) => repo.task("good", { repo: `${origin}/${name}` })));
  await client.submit([repo.task("good", { id: "other" })]);
  expect((await client.wait("other")).outcome).toBe("approved");
  expect([sockets.size, metricValue(await worker.metrics(), "veto_worker_slow_fetches")]).toEqual([1, 1]);
  expect(worker.logs()).toContainEqual(expect.objectContaining({ host: origin.slice("git://".length) }));
  hangUp();
  for (const { id } of stuck) {
    expect(await client.wait(id)).toMatchObject({ reasons: [{ code: "repo_unreachable" }], run: { attempts: 1 } });
  }
});

test("behind a flood of large and of small diffs, another tenant's diff is among the first to be read and signed", async () => {
  const cluster = await clusterForTest();
  await cluster.producer();
  const blue = await teamOn(cluster, "blue");
  await cluster.client.submit(Array(70).fill(diffTask({}, "x".repeat(20_000))));
  await cluster.client.submit(Array(1000).fill(diffTask()));
  await blue.submit([diffTask({ id: "blues" })]);
  const worker = await cluster.worker();
  await expect.poll(() => worker.idsLogged("checked")).toHaveLength(1071);
  expect(worker.idsLogged("checked").indexOf("blues")).toBeLessThan(10);
  await blue.submit([diffTask({ id: "last" })]);
  await expect.poll(() => worker.idsLogged("checked")).toContain("last");
  const finalizer = await cluster.finalizer();
  await blue.wait("last");
  await expect.poll(() => finalizer.idsLogged("complete")).toContain("last");
  expect(finalizer.idsLogged("complete").indexOf("last")).toBeLessThan(40);
});

test("a tenant runs no more reviews at once than its max_slots, in order, and others use the rest", async () => {
  const cluster = await clusterForTest();
  const [, worker] = await Promise.all([
    cluster.producer(),
    cluster.worker({}, { concurrency: 3 }),
    cluster.finalizer(),
  ]);
  const red = await teamOn(cluster, "red", { max_slots: 1 });
  const [repo, held] = [checkedRepository(), heldCommand()];
  const hold = (id, priority?) =>
    red.submit([repo.task("good", { id, priority, commands: held.commands, policy: { reuse: false } })]);
  await hold("a");
  await expect.poll(held.pids).toHaveLength(1);
  for (const [id, priority] of [["c"], ["d"], ["e"], ["b", "high"]]) await hold(id, priority);
  await cluster.client.submit([repo.task("good", { id: "other" })]);
  expect((await cluster.client.wait("other")).outcome).toBe("approved");
  expect(worker.idsLogged("started")).toEqual(["a", "other"]);
  await red.cancel("c");
  held.release();
  await expect.poll(() => worker.idsLogged("started")).toEqual(["a", "other", "b"]);
  await cluster.client.setTenant("red", { max_slots: null });
  await expect.poll(held.pids).toHaveLength(3);
  held.release();
  for (const id of ["a", "b", "d", "e"])
    expect(await red.wait(id)).toMatchObject({ reasons: [], run: { attempts: 1 } });
});

test("a request past a size limit gets 413, and is counted before it is parsed", async () => {
  const { producer, request } = await clusterForTest();
  await producer();
  const many = "{},".repeat(LIMITS.requestBytes / 3 - 10);
  const labels = Object.fromEntries([..."abcde"].map((name) => [name, "x".repeat(1000)]));
  // The first four are cut off, so a parser would call them malformed.
  const bodies = [
    [`[${many}`, "up to 1000 tasks"],
    [`[{}, [${many}`, "task 2: holds more than 20000 values"],
    [`{"review": [${many}`, "task: holds more than 20000 values"],
    [`[${`[${"{},".repeat(4000)}{}],`.repeat(999)}`, "send shorter lists"],
    [diffTask({ review: "x".repeat(LIMITS.taskBytes) }), "larger than 512 KB"],
    [[diffTask(), diffTask({ labels })], "task 2: labels: larger than 4 KB"],
  ];
  for (const [body, detail] of bodies) {
    expect((await request("POST", "/v1/reviews", { body })).json).toMatchObject({
      status: 413,
      detail: expect.stringContaining(detail),
    });
  }
  const inText = diffTask({}, '\\",{['.repeat(30_000));
  expect((await request("POST", "/v1/reviews", { body: Array(3).fill(inText) })).status).toBe(202);
});
