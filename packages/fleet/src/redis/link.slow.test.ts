import { expect, test } from "vitest";
import { redisClusterForTest } from "../../../../test/support/failover.ts";
import { redisAddress } from "./address.ts";
import { openLink } from "./link.ts";

test("a link to a cluster, or a copy of one, ends although a command is redirected while it closes", async () => {
  const original = openLink(redisAddress({ redisUrl: (await redisClusterForTest()).url }), {});
  for (const link of [original, original.duplicate().duplicate()]) {
    await link.ping();
    await Promise.all(link.nodes().map((node) => node.ping()));
    const slot = await link.cluster("KEYSLOT", "a");
    link.slots[slot] = link.slots.find(([owner]) => owner !== link.slots[slot][0]);
    link.get("a").catch(() => undefined);
    link.disconnect();
    await expect.poll(() => link.status, { timeout: 10_000 }).toBe("end");
  }
});
