import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { metricValue } from "../support/fleet.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

/** A fleet with no worker yet, and one task that runs until it is released. */
async function withHeldTask(env = {}) {
  const cluster = await clusterForTest({ spawned: true, env: { VETO_LOCK_S: "2", ...env } });
  await Promise.all([cluster.producer(), cluster.finalizer()]);
  const [repo, held] = [checkedRepository(), heldCommand()];
  await cluster.client.submit([repo.task("good", { id: "held", commands: held.commands })]);
  const nextRun = async (earlier = []) => {
    await expect.poll(() => held.pids().filter((pid) => !earlier.includes(pid))).toHaveLength(1);
    return held.pids();
  };
  return { ...cluster, repo, held, nextRun };
}

test("a review outlives the worker that holds it, and keeps the commit that its branch first meant", async () => {
  const { worker, client, repo, held, nextRun } = await withHeldTask();
  const first = await worker();
  const running = await nextRun();
  const head = repo.git("rev-parse", "good").trim();
  repo.git("branch", "-f", "good", "bad");
  const second = await worker();
  await first.kill();
  await nextRun(running);
  held.release();
  expect(await client.wait("held")).toMatchObject({ outcome: "approved", subject: { head }, run: { attempts: 2 } });
  expect(metricValue(await second.metrics(), 'veto_retries_total{cause="lost"}')).toBe(1);
});

test("a review that asks for labels outlives its worker too", async () => {
  const { producer, finalizer, worker, client } = await clusterForTest({
    spawned: true,
    env: { VETO_LOCK_S: "2", VETO_WORKER_LABELS: "gpu" },
  });
  const [, , first] = await Promise.all([producer(), finalizer(), worker()]);
  const { commands, pids, release } = heldCommand();
  await client.submit([checkedRepository().task("good", { id: "held", commands, policy: { workers: ["gpu"] } })]);
  await expect.poll(pids).toHaveLength(1);
  const [lost] = pids();
  await Promise.all([first.kill(), worker()]);
  await expect.poll(() => pids().filter((pid) => pid !== lost)).toHaveLength(1);
  release();
  expect(await client.wait("held")).toMatchObject({ outcome: "approved", run: { attempts: 2 } });
});

test("a worker that has lost its lock stops its sandbox, and its result is not used", async () => {
  const { worker, client, held, nextRun } = await withHeldTask();
  const first = await worker();
  const [stale] = await nextRun();
  const second = await worker();
  first.pause();
  await nextRun([stale]);
  first.resume();
  await expect.poll(held.pids).not.toContain(stale);
  held.release();
  expect(await client.wait("held")).toMatchObject({
    outcome: "approved",
    run: { worker: expect.stringContaining(`:${second.child.pid}`) },
  });
});

test("a worker that is cut off from Redis stops its sandbox", async () => {
  const { worker, redis, client, held, nextRun } = await withHeldTask();
  await worker();
  const running = await nextRun();
  redis.pause();
  await expect.poll(held.pids).toEqual([]);
  redis.resume();
  await nextRun(running);
  held.release();
  expect((await client.wait("held")).outcome).toBe("approved");
});

test("SIGTERM lets the work in hand finish, and takes no more", async () => {
  const { worker, client, repo, held, nextRun } = await withHeldTask({ VETO_DRAIN_S: "150" });
  const first = await worker();
  await nextRun();
  const stopped = first.stop();
  await expect.poll(first.readiness).toMatchObject({ problems: { worker: "stopping" } });
  await client.submit([repo.task("good", { id: "later" })]);
  held.release();
  expect([(await stopped).code, (await client.wait("held")).run.attempts, (await client.get("later")).state]).toEqual([
    0,
    1,
    "queued",
  ]);
});

test("what outlasts the drain is handed back at once, and is not held against the task", async () => {
  // No lock runs out in this test, so only a hand-back can free the task.
  const { worker, client, held, nextRun } = await withHeldTask({ VETO_DRAIN_S: "0", VETO_LOCK_S: "3000" });
  for (let deploy = 0; deploy < 5; deploy += 1) {
    const current = await worker();
    await nextRun();
    expect([(await current.stop()).code, held.pids(), (await client.get("held")).state]).toEqual([0, [], "queued"]);
  }
  await worker();
  await nextRun();
  held.release();
  expect((await client.wait("held")).outcome).toBe("approved");
});

test("a task that keeps killing workers ends inconclusive, and one that shared them is not harmed", async () => {
  const { worker, client, repo, held: killer } = await withHeldTask();
  const bystander = heldCommand();
  await client.submit([repo.task("good", { id: "bystander", commands: bystander.commands })]);
  for (let deaths = 0; deaths < 4; deaths += 1) {
    const doomed = await worker({}, { concurrency: 2 });
    const together = deaths < 2;
    await expect
      .poll(() => {
        // From now on the two never run at the same time, so the bystander can finish.
        if (!together && killer.pids().length === 0) bystander.release();
        return [killer.pids().length, bystander.pids().length];
      })
      .toEqual([1, together ? 1 : 0]);
    await doomed.kill();
    await expect.poll(() => [...killer.pids(), ...bystander.pids()]).toEqual([]);
  }
  await worker({}, { concurrency: 2 });
  await expect
    .poll(async () => {
      bystander.release();
      return (await client.get("bystander")).manifest?.outcome;
    })
    .toBe("approved");
  expect(await client.wait("held")).toMatchObject({
    outcome: "inconclusive",
    reasons: [{ code: "attempts_exhausted", owner: "environment" }],
  });
});

test("a worker whose disk fills under a test blames no change, takes no work, and resumes unaided", async () => {
  const { worker, client, folder, repo, held, nextRun } = await withHeldTask({ VETO_MIN_FREE_MB: "16" });
  await client.cancel("held");
  // The base has no notes.md and writes nothing, so its control run would pass on a full disk.
  const test = `${held.commands.test}; [ ! -e notes.md ] || head -c 1000000 /dev/zero > output`;
  await client.submit([repo.task("good", { id: "writer", commands: { test } })]);
  const disk = join(folder, "small");
  const small = await worker({ VETO_DATA: disk }, { smallDisk: disk });
  await nextRun();
  const filler = `/proc/${small.child.pid}/root${disk}/filler`;
  expect(() => writeFileSync(filler, Buffer.alloc(100e6))).toThrow("ENOSPC");
  const stateOf = async (id) => {
    held.release();
    const { state, manifest } = await client.get(id);
    return manifest?.outcome ?? state;
  };
  await expect.poll(() => stateOf("writer")).toBe("queued");
  await expect.poll(async () => metricValue(await small.metrics(), 'veto_worker_slots{queue="inspect"}')).toBe(0);
  await client.submit([diffTask({ id: "diff" })]);
  expect([(await small.readiness()).problems.disk, await stateOf("diff")]).toEqual([
    expect.stringContaining("MB free"),
    "queued",
  ]);
  rmSync(filler);
  await expect.poll(async () => [await stateOf("writer"), await stateOf("diff")]).toEqual(["approved", "passed"]);
});

test("a worker whose own caches crowd its disk empties them, and carries on", async () => {
  const { producer, finalizer, worker, client, folder } = await clusterForTest({ spawned: true });
  const disk = join(folder, "small");
  const [small] = await Promise.all([
    worker({ VETO_DATA: disk, VETO_MIN_FREE_MB: "32" }, { smallDisk: disk }),
    producer(),
    finalizer(),
  ]);
  const policy = { bootstrap: { run: "head -c 40000000 /dev/zero > installed" } };
  await client.submit([checkedRepository().task("good", { id: "large", policy })]);
  expect((await client.wait("large")).outcome).toBe("approved");
  await expect
    .poll(() =>
      small
        .logs()
        .filter(({ dependency }) => dependency === "disk")
        .map(({ msg }) => msg),
    )
    .toEqual(["a dependency is down", "a dependency is back"]);
  await client.submit([diffTask({ id: "next" })]);
  expect((await client.wait("next")).outcome).toBe("passed");
});

test("a task that fills the disk each time that it runs still ends", async () => {
  const { producer, finalizer, worker, client, folder } = await clusterForTest({ spawned: true });
  const disk = join(folder, "small");
  await Promise.all([
    worker({ VETO_DATA: disk, VETO_MIN_FREE_MB: "32", VETO_ATTEMPTS: "2" }, { smallDisk: disk }),
    producer(),
    finalizer(),
  ]);
  const policy = { bootstrap: { run: "head -c 40000000 /dev/zero > installed", inputs: [] } };
  await client.submit([checkedRepository().task("bad", { id: "large", policy })]);
  expect((await client.wait("large")).run.attempts).toBeLessThanOrEqual(2);
});

test("a killed worker's task does not go behind the backlog", async () => {
  const { worker, client, repo, nextRun } = await withHeldTask();
  const first = await worker();
  const running = await nextRun();
  await client.submit(Array(2000).fill(repo.task("good")));
  await first.kill();
  await worker();
  await nextRun(running);
  expect((await client.stats("1h")).in_flight).toBeGreaterThan(1000);
});

test("a review that is cancelled while it runs keeps its log", async () => {
  const { producer, worker, finalizer, client } = await clusterForTest();
  await Promise.all([producer(), worker(), finalizer()]);
  const held = heldCommand();
  await client.submit([
    checkedRepository().task("good", { id: "a", commands: { test: `echo so far; ${held.commands.test}` } }),
  ]);
  await expect.poll(held.pids).toHaveLength(1);
  await client.cancel("a");
  const { outcome, artifacts, run } = await client.wait("a");
  expect([outcome, run.attempts, held.pids()]).toEqual(["cancelled", 1, []]);
  expect(Buffer.from(await client.blob(artifacts.test_log)).toString()).toContain("so far");
});

test("a review is cancelled even if its worker never answers", async () => {
  const { worker, client, nextRun } = await withHeldTask({ VETO_LOCK_S: "3000" });
  const silent = await worker();
  await nextRun();
  await silent.kill();
  await client.cancel("held");
  expect((await client.wait("held")).outcome).toBe("cancelled");
});
