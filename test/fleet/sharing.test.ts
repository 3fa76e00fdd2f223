import { VetoClient } from "@veto/client";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { fleetForTest, metricValue } from "../support/fleet.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

test("with 5,000 tasks of one tenant waiting, another tenant's is among the next to start", async () => {
  const cluster = await clusterForTest();
  const producer = await cluster.producer();
  const repo = checkedRepository();
  await cluster.client.setTenant("blue", { allowed_repos: [repo.path] });
  const { token } = await cluster.client.createToken({ name: "ci", tenant: "blue", scopes: ["admin"] });
  await cluster.client.submit(Array(5000).fill(repo.task("good", { priority: "high" })));
  await new VetoClient({ url: cluster.url, token }).submit([repo.task("good", { id: "blues", priority: "low" })]);
  expect(metricValue(await producer.metrics(), 'veto_queue_tasks{queue="run",state="waiting"}')).toBe(5001);
  const worker = await cluster.worker();
  await expect.poll(() => worker.idsLogged("started").length).toBeGreaterThan(1);
  expect(worker.idsLogged("started")[1]).toBe("blues");
});

test("a tenant's tasks start by priority, then in order of arrival", async () => {
  const cluster = await clusterForTest();
  await cluster.producer();
  const repo = checkedRepository();
  const priorities = { f: "low", c: "normal", g: "low", d: undefined, a: "high", e: "normal", b: "high" };
  for (const [id, priority] of Object.entries(priorities)) {
    await cluster.client.submit([repo.task("good", { id, priority, review: { pass: false } })]);
  }
  const worker = await cluster.worker();
  await expect.poll(() => worker.idsLogged("checked").join("")).toBe("abcdefg");
});

test("past its backlog or its rate a tenant gets 429 and Retry-After, but may still repeat itself", async () => {
  const cluster = await clusterForTest();
  await cluster.producer();
  const post = async (...ids) => {
    const { status, headers } = await cluster.request("POST", "/v1/reviews", {
      body: ids.map((id) => diffTask({ id })),
    });
    return [status, Number(headers.get("retry-after")) > 0];
  };
  await cluster.client.setTenant("default", { max_backlog: 2 });
  expect([await post("a", "b", "c"), await post("a", "b"), await post("c"), await post("a")]).toEqual([
    [413, false],
    [202, false],
    [429, true],
    [202, false],
  ]);
  await cluster.client.setTenant("default", { max_backlog: 100, rate_per_minute: 1 });
  expect([await post("c", "d"), await post("e"), await post("d")]).toEqual([
    [202, false],
    [429, true],
    [202, false],
  ]);
  expect((await cluster.request("POST", "/v1/reviews", { body: diffTask({ id: "a" }, "other") })).status).toBe(409);
  expect((await cluster.request("GET", "/v1/reviews/a/attestation")).status).toBe(409);
  expect((await cluster.request("GET", "/v1/reviews/a?wait=0.05")).json).toEqual({ id: "a", state: "queued" });
  expect(await cluster.client.stats("1h")).toMatchObject({ in_flight: 4 });
});

test("with every worker busy a diff still finishes, and cancelling stops the sandbox", async () => {
  const { client } = await fleetForTest({ workers: 1 });
  const [repo, { commands, pids }] = [checkedRepository(), heldCommand()];
  await client.submit(["running", "waiting"].map((id) => repo.task("good", { id, commands })));
  await expect.poll(pids).toHaveLength(1);
  await client.submit([diffTask({ id: "diff" })]);
  expect((await client.wait("diff")).outcome).toBe("passed");
  expect((await client.list({})).reviews.map(({ id, state }) => `${id} ${state}`)).toEqual([
    "diff done",
    "waiting queued",
    "running running",
  ]);
  for (const id of ["waiting", "running"]) {
    await client.cancel(id);
    expect(await client.wait(id)).toMatchObject({
      outcome: "cancelled",
      warnings: [{ message: "cancelled by operator" }],
    });
  }
  await expect.poll(pids).toEqual([]);
  expect([await client.cancel("diff"), (await client.wait("diff")).outcome]).toEqual([
    { id: "diff", state: "done" },
    "passed",
  ]);
});

test("a superseding attempt cancels the earlier ones of its series, and no other", async () => {
  const { client } = await fleetForTest({ workers: 1 });
  const [repo, { commands, pids }] = [checkedRepository(), heldCommand()];
  await client.submit([
    repo.task("good", { id: "first", series: "pr", commands }),
    repo.task("bad", { id: "other", series: "pr2" }),
  ]);
  await expect.poll(pids).toHaveLength(1);
  await client.submit(["second", "third"].map((id) => repo.task("good", { id, series: "pr", supersede: true })));
  const manifests = await Promise.all(["first", "second", "third", "other"].map((id) => client.wait(id)));
  expect(manifests.map(({ outcome }) => outcome)).toEqual(["cancelled", "cancelled", "approved", "rejected"]);
  expect([pids(), manifests[2].series.score_history]).toEqual([[], [0.9]]);
});

test("an attempt that arrives late cancels only those before it in the sequence, and is cancelled itself", async () => {
  const { client } = await fleetForTest({ workers: 1 });
  const [repo, { commands, pids }] = [checkedRepository(), heldCommand()];
  await client.submit(repo.task("good", { id: "busy", commands }));
  await expect.poll(pids).toHaveLength(1);
  const attempt = (sequence, supersede) => repo.task("good", { id: `n${sequence}`, series: "pr", sequence, supersede });
  for (const task of [attempt(10), attempt(2), attempt(9, true)]) await client.submit(task);
  await client.cancel("busy");
  const manifests = await Promise.all(["n2", "n9", "n10"].map((id) => client.wait(id)));
  expect(manifests.map(({ outcome }) => outcome)).toEqual(["cancelled", "cancelled", "approved"]);
});

test("a task that is tried again does not go behind the backlog", async () => {
  const cluster = await clusterForTest({ env: { VETO_BACKOFF_S: "0" } });
  await cluster.producer();
  const repo = checkedRepository();
  await cluster.client.submit([repo.task("absent", { id: "retried" }), ...Array(50).fill(repo.task("good"))]);
  const worker = await cluster.worker();
  await expect.poll(() => worker.idsLogged("started").slice(0, 3)).toEqual(["retried", "retried", "retried"]);
});

test("a task can be cancelled while it waits to be tried again", async () => {
  const { client, idsLogged } = await fleetForTest({ env: { VETO_BACKOFF_S: "3000" } });
  await client.submit([checkedRepository().task("absent", { id: "pausing" })]);
  await expect.poll(() => idsLogged("the environment failed; trying again")).toEqual(["pausing"]);
  await expect.poll(async () => (await client.get("pausing")).state).toBe("queued");
  await client.cancel("pausing");
  expect([(await client.wait("pausing")).outcome, (await client.stats("1h")).in_flight]).toEqual(["cancelled", 0]);
});

test("a backlog is bounded in bytes too, and large tasks are listed all the same", async () => {
  const { producer, worker, finalizer, client, request } = await clusterForTest();
  await producer();
  await client.setTenant("default", { max_backlog_mb: 2 });
  const receipts = await client.submit(Array(12).fill(diffTask({ review: `${"x".repeat(200_000)} {pass: true}` })));
  const post = async () => (await request("POST", "/v1/reviews", { body: diffTask() })).status;
  expect([await post(), (await client.list({ kind: "patch" })).reviews.length]).toEqual([429, 12]);
  await Promise.all([worker(), finalizer()]);
  for (const { id } of receipts) await client.wait(id);
  expect(await post()).toBe(202);
});
