// The queues as BullMQ's own tools see them, and the scripts that stand beside it.
import { Claim, Connection, Intake, PREFIX, Queues, readSettings, redisAddress } from "@veto/fleet";
import { Queue, Worker } from "bullmq";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { redisForTest } from "../support/redis.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

const prefix = `${PREFIX}bull`;

test("BullMQ's own counts are the backlog, and it holds a review's attempts and backoff", async () => {
  const { producer, worker, client, redis } = await clusterForTest({ env: { VETO_BACKOFF_S: "3000" } });
  const [run, inspect] = ["run", "inspect"].map((name) => new Queue(name, { connection: redis.admin, prefix }));
  await producer();
  const [repo, { commands, pids }] = [checkedRepository(), heldCommand()];
  await client.submit([
    repo.task("absent", { id: "failing" }),
    ...[..."abc"].map((id) => repo.task("good", { id, commands })),
  ]);
  await client.submit(Array(100).fill(diffTask()));
  expect((await inspect.getPrioritized()).map(({ data }) => data.ids.length).sort()).toEqual([36, 64]);
  await client.cancel("c");
  await worker();
  await expect.poll(pids).toHaveLength(1);
  expect(await run.getJobCounts("active", "prioritized", "delayed")).toEqual({ active: 1, prioritized: 1, delayed: 1 });
  expect(await run.getDelayed()).toMatchObject([
    {
      data: { tenant: "default", ids: ["failing"] },
      attemptsMade: 1,
      delay: 3_000_000,
      failedReason: expect.stringContaining("commit_missing"),
    },
  ]);
});

/** The ledger and BullMQ with no service: `next` does what a consumer does until a review may start. */
async function bareLedger() {
  const server = await redisForTest({ settings: { appendonly: "no" } });
  const connection = new Connection(redisAddress(readSettings({ VETO_REDIS_URL: server.url })));
  await connection.settle();
  const fleet = { connection, redis: connection.redis, queues: new Queues(connection.redis) };
  const worker = new Worker("run", null, { connection: server.admin, prefix, removeOnComplete: { count: 0 } }).on(
    "error",
    () => {},
  );
  onTestFinished(() => worker.close(true).then(() => connection.redis.disconnect()));
  const intake = new Intake(fleet);
  const admit = (tenant, ids, priority?) => {
    const task = { kind: "commit", repo: "/r", head: "h", priority };
    const accepted_at = new Date().toISOString();
    const applicants = ids.map((id) => ({ digest: "d", assignment: { id, tenant, submitter: "", accepted_at, task } }));
    return intake.admit({ name: tenant, max_backlog: 1000, max_backlog_mb: 1 }, applicants);
  };
  const next = async () => {
    const job = await worker.getNextJob(crypto.randomUUID(), { block: false });
    const claim = job && new Claim(fleet, "run", job);
    const taking = await claim?.take();
    if (!taking?.place) return taking && { job, claim, ...taking.entries[0].assignment, entry: taking.entries[0] };
    await job.changePriority({ priority: taking.place });
    await job.moveToWait(job.token);
    return next();
  };
  return { admin: server.admin, fleet, intake, admit, next };
}

test("whatever the arrivals, a tenant's tasks start by priority and arrival, and tenants take turns", async () => {
  const { admin, admit, next } = await bareLedger();
  const PRIORITIES = ["high", "normal", "low"];
  const arrival = fc.record({
    tenant: fc.constantFrom("a", "b", "c"),
    rank: fc.nat(2),
    count: fc.integer({ min: 1, max: 6 }),
  });
  const steps = fc.array(fc.oneof({ arbitrary: fc.constant("start"), weight: 3 }, arrival), {
    maxLength: 40,
    size: "max",
  });
  const property = fc.asyncProperty(steps, async (planned) => {
    await admin.flushall();
    let serial = 0;
    const waiting = { a: [], b: [], c: [] };
    const passedOver = { a: 0, b: 0, c: 0 };
    for (const step of planned) {
      if (step !== "start") {
        const ids = Array.from({ length: step.count }, () => `t${serial++}`);
        await admit(step.tenant, ids, PRIORITIES[step.rank]);
        waiting[step.tenant].push(...ids.map((id) => ({ id, rank: step.rank })));
        waiting[step.tenant].sort((x, y) => x.rank - y.rank);
        continue;
      }
      const started = await next();
      if (!started) continue;
      expect(started.id).toBe(waiting[started.tenant].shift().id);
      for (const tenant in waiting)
        passedOver[tenant] = tenant === started.tenant || !waiting[tenant][0] ? 0 : passedOver[tenant] + 1;
      // Each of the two others may be at the end of one round and at the start of the next.
      expect(Math.max(...Object.values(passedOver))).toBeLessThanOrEqual(4);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a tenant does not wait behind its own cancelled tasks, and the places start again before they run out", async () => {
  const { admin, intake, admit, next, fleet } = await bareLedger();
  await admin.hset(`${PREFIX}line:run`, "clock", 2_097_000);
  const flood = Array.from({ length: 20 }, (_, n) => `n${n}`);
  await admit("a", flood);
  await admit("b", flood);
  for (const id of flood) await intake.cancel("a", id, "");
  await fleet.redis.del(`${PREFIX}open:a`);
  await admit("a", ["again"]);
  expect([await next(), await next()].map(({ id, job }) => [id, job.priority])).toEqual([
    ["n0", 1],
    ["again", 1],
  ]);
});

test("only the holder of a job's lock can report on its task", async () => {
  const { admin, admit, next } = await bareLedger();
  await admit("a", ["task"]);
  const stale = await next();
  await stale.job.moveToWait(stale.job.token);
  const holder = await next();
  const reported = async ({ claim }) => {
    await claim.report([{ tenant: "a", id: "task" }]);
    return admin.zcard(`${PREFIX}in:finalize`);
  };
  expect([await stale.claim.standing(), await holder.claim.standing()]).toEqual(["lost", "held"]);
  expect([await reported(stale), await reported(holder)]).toEqual([0, 1]);
});

test("a list whose producer died before it could add the jobs is run whole", async () => {
  const { redis, env, producer, worker, finalizer, client } = await clusterForTest();
  const connection = new Connection(redisAddress(readSettings(env)));
  onTestFinished(() => connection.redis.disconnect());
  await connection.settle();
  const intake = new Intake({ connection, redis: connection.redis, queues: { carryOut: async () => {} } });
  const assignment = { tenant: "default", submitter: "", accepted_at: new Date().toISOString(), task: diffTask() };
  const ids = ["a|b", "1", "wait", "é:😀"];
  const applicants = ids.map((id) => ({ digest: "d", assignment: { ...assignment, id } }));
  await intake.admit({ name: "default", max_backlog: 10, max_backlog_mb: 1 }, applicants);
  expect(await redis.admin.keys("*:bull:*")).toEqual([]);
  await Promise.all([producer(), worker(), finalizer()]);
  for (const id of ids) expect((await client.wait(id)).outcome).toBe("passed");
});

test("a batch that has lost two workers is split, so that only the task at fault ends unjudged", async () => {
  const { producer, worker, finalizer, client, redis } = await clusterForTest();
  await Promise.all([producer(), finalizer()]);
  await client.submit([..."abc"].map((id) => diffTask({ id })));
  const inspect = new Queue("inspect", { connection: redis.admin, prefix });
  const [batch] = await inspect.getPrioritized();
  await redis.admin.hset(inspect.toKey(batch.id), "stc", 2);
  await worker();
  for (const id of "abc") expect(await client.wait(id)).toMatchObject({ outcome: "passed", run: { attempts: 3 } });
  expect(await redis.admin.get(inspect.toKey("id"))).toBe("4");
});
