import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startS3 } from "../support/s3.ts";
import { diffTask } from "../support/tasks.ts";
import { expectOneManifestEach, mixedTasks, trickle } from "./backlog.ts";
import { crewForTest, PARTS } from "./crew.ts";

const LOCK_S = 2;

let s3: Awaited<ReturnType<typeof startS3>>;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3.stop());

test.each(
  PARTS.flatMap((part) => [
    [part, "killed"],
    [part, "paused"],
  ]),
)(
  "every task gets exactly one manifest when the %s is %s in mid-backlog",
  async (kind, how) => {
    const crew = await crewForTest(s3, { VETO_LOCK_S: String(LOCK_S) });
    const cases = mixedTasks(100, 3);
    await crew.client.submit(cases.slice(0, 60).map(({ task }) => task));
    await expect.poll(crew.completed, { interval: 5 }).toBeGreaterThan(0);
    const [part] = crew.parts[kind];
    await (how === "killed" ? part.kill() : part.pause());
    expect(crew.completed()).toBeLessThan(60);
    const rest = trickle(crew.client, cases.slice(60), 50);

    if (kind === "redis" || kind === "store") {
      const answer = () => crew.request("POST", "/v1/reviews", { body: diffTask({ id: "task-8" }) });
      await expect
        .poll(async () => (await answer()).json)
        .toMatchObject({ status: 503, detail: expect.stringContaining(kind) });
      await expect.poll(crew.everStarted.producer[0].readiness).toMatchObject({
        ready: false,
        problems: { [kind]: expect.any(String) },
      });
    }
    // The fault itself: long enough for every lock to run out.
    await sleep(LOCK_S * 1500);
    await (how === "killed" ? part.restart() : part.resume());
    await rest;
    await expectOneManifestEach(crew, cases, crew.everStarted.finalizer);
  },
  300_000,
);
