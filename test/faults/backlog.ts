import { setTimeout as sleep } from "node:timers/promises";
import { verifyEnvelope } from "@veto/attest";
import { openStore } from "@veto/store";
import { expect } from "vitest";
import { APPROVES, checkedRepository, diffTask } from "../support/tasks.ts";

const SERIES = "loop";

/** `count` tasks of every sort, each with the outcome that it must get. One round of sorts in `repoEvery` has a repository. */
export function mixedTasks(count, repoEvery = 1) {
  const repo = checkedRepository();
  const sorts = [
    ["approved", () => repo.task("good")],
    ["approved", () => diffTask({ review: APPROVES })],
    ["rejected", () => diffTask({ review: { pass: false } })],
    ["passed", (n) => diffTask({}, `${n}`.padEnd(10_000, "x"))],
    ["rejected", () => diffTask({ review: APPROVES, policy: { paths: { forbid: ["*.md"] } } })],
    ["rejected", () => repo.task("bad")],
    ["approved", () => diffTask({ review: APPROVES, series: SERIES })],
    ["rejected", () => diffTask({ review: APPROVES, patch: "not a diff" })],
    ["passed", () => diffTask()],
    ["inconclusive", () => repo.task("absent")],
  ];
  return Array.from({ length: count }, (_, n) => {
    const [outcome, make] = sorts[n % sorts.length];
    const [id, task] = [`task-${n}`, make(n)];
    const isLeftOut = task.repo && Math.floor(n / sorts.length) % repoEvery !== 0;
    return isLeftOut ? { outcome: "passed", task: diffTask({ id }) } : { outcome, task: { ...task, id } };
  });
}

/** Submits a few at a time, as a client that retries. */
export async function trickle(client, cases, pauseMs, size = 5) {
  for (let at = 0; at < cases.length; at += size) {
    await client.submit(cases.slice(at, at + size).map(({ task }) => task));
    await sleep(pauseMs);
  }
}

async function inParallel(items, work) {
  const rest = items.values();
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      for (const item of rest) await work(item);
    }),
  );
}

/** Holds the store to the promise: one verified manifest for each task, with the right outcome, and counted once at most. */
export async function expectOneManifestEach({ client, env }, cases, finalizers) {
  const served = new Map();
  await inParallel(cases, async ({ task }) => served.set(task.id, await client.wait(task.id)));
  const store = await openStore(env.VETO_STORE, { ...process.env, ...env });
  const tenant = store.tenant("default");
  const keys = (await store.keys()).map(({ pem }) => pem);
  const stored = [];
  for await (const { id, outcome } of tenant.manifests()) stored.push(`${id} ${outcome}`);
  await inParallel(cases, async ({ task: { id } }) => {
    expect(verifyEnvelope((await tenant.review(id)).envelope, keys)).toEqual(served.get(id));
  });
  const attempts = (await tenant.series(SERIES)).map(({ id }) => served.get(id).series.attempt);
  store.close();
  expect(stored.sort()).toEqual(cases.map(({ task, outcome }) => `${task.id} ${outcome}`).sort());
  expect(attempts).toEqual(cases.filter(({ task }) => task.series).map((_, index) => index + 1));
  const completed = finalizers.flatMap((finalizer) => finalizer.idsLogged("complete"));
  expect(new Set(completed).size).toBe(completed.length);
  expect((await client.stats("1h")).in_flight).toBe(0);
  return [...served.values()];
}
