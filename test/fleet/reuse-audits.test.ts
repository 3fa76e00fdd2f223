import { expect, test } from "vitest";
import { fleetForTest, metricValue } from "../support/fleet.ts";
import { checkedRepository } from "../support/tasks.ts";

test("an idle worker runs a review that reused a result once more, whole", async () => {
  const { client, metrics } = await fleetForTest({ env: { VETO_AUDIT_SHARE: "1" } });
  const repo = checkedRepository();
  repo.branch("later", { "notes.md": "newer\n" });
  const review = async (head) => client.wait((await client.submit(repo.task(head)))[0].id);
  const agreed = async () => metricValue(await metrics(), 'veto_reuse_audits_total{result="agrees"}');
  expect((await review("good")).run.reused ?? []).toEqual([]);
  expect(await agreed()).toBe(0);
  expect(await review("later")).toMatchObject({ outcome: "approved", run: { reused: { length: 1 } } });
  await expect.poll(agreed).toBe(1);
});
