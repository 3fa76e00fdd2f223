import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { fleetForTest, metricValue } from "../support/fleet.ts";

const PATCH = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-a\n+b\n";

test.skipIf(availableParallelism() === 1)(
  "under a backlog veto up signs on a second thread, and still logs and counts each review once",
  async () => {
    const fleet = await fleetForTest({ spawned: true });
    const hasThread = () => fleet.logs().some(({ threads }) => threads === 1);
    let sent = 0;
    const sendList = () =>
      fleet.client.submit(Array.from({ length: 1000 }, () => ({ id: `diff-${++sent}`, kind: "patch", patch: PATCH })));
    expect(hasThread()).toBe(false);
    while (!hasThread()) await Promise.all([sendList(), sendList()]);
    await expect.poll(() => fleet.idsLogged("complete").length, { interval: 500 }).toBe(sent);
    await Promise.all([sendList(), sendList()]);

    await expect.poll(() => fleet.idsLogged("complete").length, { interval: 500 }).toBe(sent);
    expect(new Set(fleet.idsLogged("complete")).size).toBe(sent);
    expect(metricValue(await fleet.metrics(), 'veto_reviews_total{kind="patch",outcome="passed"}')).toBe(sent);
    expect(fleet.logs().filter(({ level }) => level >= 50)).toEqual([]);
    fleet.interrupt();
    expect(await fleet.finished).toMatchObject({ code: 0 });
  },
);
