// `npm run soak`. It takes minutes and prints figures, so it is no part of `npm test`.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { startS3 } from "../support/s3.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";
import { expectOneManifestEach, mixedTasks, trickle } from "./backlog.ts";
import { crewForTest, PARTS } from "./crew.ts";

const SEED = Number(process.env.VETO_SOAK_SEED ?? 1);
const TASKS = 2000;

const faults = fc.record({
  kind: fc.constantFrom("worker", "finalizer", ...PARTS),
  how: fc.constantFrom("killed", "paused"),
  which: fc.nat(1),
  afterMs: fc.integer({ min: 500, max: 5000 }),
  forMs: fc.integer({ min: 500, max: 11_000 }),
});

async function startCrew() {
  const s3 = await startS3();
  onTestFinished(() => s3.stop());
  return crewForTest(s3);
}

async function secondsUntil(isSo) {
  const startedAt = performance.now();
  await expect.poll(isSo, { interval: 10 }).toBe(true);
  return Math.round((performance.now() - startedAt) / 100) / 10;
}

test(`${TASKS} tasks each get exactly one manifest under random faults`, { timeout: 3_600_000 }, async () => {
  const crew = await startCrew();
  const cases = mixedTasks(TASKS);
  const startedAt = performance.now();
  let submitting = true;
  const submitted = trickle(crew.client, cases, 300).finally(() => (submitting = false));
  const injected = {};
  for (const { kind, how, which, afterMs, forMs } of fc.sample(faults, { seed: SEED, numRuns: 1000, unbiased: true })) {
    await sleep(afterMs);
    if (!submitting) break;
    const part = crew.parts[kind][which % crew.parts[kind].length];
    await (how === "killed" ? part.kill() : part.pause());
    await sleep(forMs);
    await (how === "killed" ? part.restart() : part.resume());
    injected[`${kind} ${how}`] = (injected[`${kind} ${how}`] ?? 0) + 1;
  }
  await submitted;
  const manifests = await expectOneManifestEach(crew, cases, crew.everStarted.finalizer);
  const repeated = manifests.filter(({ outcome, run }) => outcome !== "inconclusive" && run.attempts > 1).length;
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  console.log({ seed: SEED, seconds, manifests: manifests.length, repeated, counted: crew.completed(), injected });
});

test("recovery times, with the default settings", { timeout: 3_600_000 }, async () => {
  const crew = await startCrew();
  const seconds = {};
  const note = (name, value) => (seconds[name] = [...(seconds[name] ?? []), value]);
  const [repo, held] = [checkedRepository(), heldCommand()];
  for (let round = 0; round < 3; round += 1) {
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
    for (const [fault, mend] of [
      ["kill", "restart"],
      ["pause", "resume"],
    ]) {
      await crew.parts[kind][0][fault]();
      note(`${kind} ${fault}, until 503`, await secondsUntil(() => posts(503)));
      await crew.parts[kind][0][mend]();
      note(`${kind} ${mend}, until 202`, await secondsUntil(() => posts(202)));
    }
  }
  console.log(seconds);
});
