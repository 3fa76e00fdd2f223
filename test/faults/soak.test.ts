// `npm run soak`. It takes minutes and prints figures, so it is no part of `npm test`.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { sentinelForTest } from "../support/failover.ts";
import { proxyForTest } from "../support/proxy.ts";
import { REDIS_PASSWORD } from "../support/redis.ts";
import { startS3 } from "../support/s3.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";
import { expectOneManifestEach, mixedTasks, trickle } from "./backlog.ts";
import { crewForTest, MEMBERS, PARTS } from "./crew.ts";

const SEED = Number(process.env.VETO_SOAK_SEED ?? 1);
const TASKS = Number(process.env.VETO_SOAK_TASKS ?? 2000);
/** However many tasks there are, this bounds the requests and the reviews that run commands, and so the time. */
const [MOST_LISTS, MOST_WITH_REPOSITORY] = [600, 600];
/** Long enough for each fault to occur once. */
const LEAST_SUBMITTING_MS = 120_000;

/** How each fault begins and ends. */
const WAYS = { killed: ["kill", "restart"], paused: ["pause", "resume"], "cut off": ["cut", "heal"] };
const FAULTS = PARTS.flatMap((kind) => Object.keys(WAYS).map((how) => ({ kind, how })));
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: SEED, numRuns, unbiased: true });
const rounds = fc.shuffledSubarray(FAULTS, { minLength: FAULTS.length });
const details = fc.record({
  which: fc.nat(1),
  afterMs: fc.integer({ min: 500, max: 5000 }),
  forMs: fc.integer({ min: 500, max: 11_000 }),
});

async function s3ForTest() {
  const s3 = await startS3();
  onTestFinished(() => s3.stop());
  return s3;
}

/** A crew on Sentinel. A service is cut off from every Redis; a Redis or the store, from everything. */
async function partitionableCrew() {
  const user = MEMBERS.map((name) => `${name} on ${JSON.stringify(`>${REDIS_PASSWORD}`)} ~veto:* &veto:* +@all`);
  const [s3, server] = await Promise.all([s3ForTest(), sentinelForTest({ settings: { user }, downAfterMs: 3000 })]);
  const toStore = await proxyForTest(Number(new URL(s3.env.AWS_ENDPOINT_URL).port));
  const endpoint = `http://127.0.0.1:${toStore.port}`;
  const env = { AWS_ENDPOINT_URL: endpoint, AWS_ENDPOINT_URL_S3: endpoint, VETO_SENTINEL_PASSWORD: REDIS_PASSWORD };
  const crew = await crewForTest(s3, env, server);
  const behind = (part, proxies) => ({
    ...part,
    cut: () => proxies.map((proxy) => proxy.cut(part.name)),
    heal: () => proxies.map((proxy) => proxy.heal()),
  });
  const partOf = async (kind, which) => {
    if (kind === "store") return behind(s3, [toStore]);
    if (kind !== "redis")
      return behind(
        crew.parts[kind].at(-which),
        server.nodes.map(({ proxy }) => proxy),
      );
    // The promise is for one lost Redis at a time.
    await expect.poll(server.isWhole).toBe(true);
    const primary = await server.primary();
    return behind(primary, [primary.proxy]);
  };
  return { ...crew, server, partOf };
}

async function secondsUntil(isSo) {
  const startedAt = performance.now();
  await expect.poll(isSo, { interval: 10 }).toBe(true);
  return Math.round((performance.now() - startedAt) / 100) / 10;
}

test(`${TASKS} tasks each get exactly one manifest under random faults`, { timeout: 3_600_000 }, async () => {
  const crew = await partitionableCrew();
  const cases = mixedTasks(TASKS, Math.ceil((TASKS * 0.3) / MOST_WITH_REPOSITORY));
  const size = Math.max(5, Math.ceil(TASKS / MOST_LISTS));
  const startedAt = performance.now();
  let submitting = true;
  const pauseMs = Math.max(400, (LEAST_SUBMITTING_MS * size) / TASKS);
  const submitted = trickle(crew.client, cases, pauseMs, size).finally(() => (submitting = false));
  const injected = {};
  const faults = sample(rounds, 100).flat();
  for (const [index, { which, afterMs, forMs }] of sample(details, faults.length).entries()) {
    const { kind, how } = faults[index];
    await sleep(afterMs);
    if (!submitting) break;
    const part = await crew.partOf(kind, which);
    await part[WAYS[how][0]]();
    await sleep(forMs);
    await part[WAYS[how][1]]();
    injected[`${kind} ${how}`] = (injected[`${kind} ${how}`] ?? 0) + 1;
  }
  await submitted;
  // A replica may lack the news that a review is done, so the finalizers' counts are printed and not held to once.
  const manifests = await expectOneManifestEach(crew, cases, []);
  const repeated = manifests.filter(({ outcome, run }) => outcome !== "inconclusive" && run.attempts > 1).length;
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  const failovers = await crew.server.failovers();
  console.log({
    seed: SEED,
    seconds,
    failovers,
    manifests: manifests.length,
    repeated,
    counted: crew.completed(),
    injected,
  });
});

test("recovery times, with the default settings", { timeout: 3_600_000 }, async () => {
  const crew = await crewForTest(await s3ForTest());
  const seconds = {};
  const note = (name, value) => (seconds[name] = [...(seconds[name] ?? []), value]);
  const repo = checkedRepository();
  for (let round = 0; round < 3; round += 1) {
    // A command that has passed before would not run.
    const held = heldCommand();
    const [{ id }] = await crew.client.submit([repo.task("good", { commands: held.commands })]);
    await expect.poll(held.pids).toHaveLength(1);
    const [first] = held.pids();
    await crew.everStarted.worker.find((worker) => worker.idsLogged("started").includes(id)).kill();
    note("worker killed, until running elsewhere", await secondsUntil(() => held.pids().some((pid) => pid !== first)));
    held.release();
    await crew.client.wait(id);
    await crew.parts.worker[0].restart();
  }
  const posts = async (status) => (await crew.request("POST", "/v1/reviews", { body: diffTask() })).status === status;
  for (const kind of ["redis", "store"]) {
    for (const [fault, repair] of [
      ["kill", "restart"],
      ["pause", "resume"],
    ]) {
      await crew.parts[kind][0][fault]();
      note(`${kind} ${fault}, until 503`, await secondsUntil(() => posts(503)));
      await crew.parts[kind][0][repair]();
      note(`${kind} ${repair}, until 202`, await secondsUntil(() => posts(202)));
    }
  }
  console.log(seconds);
});
