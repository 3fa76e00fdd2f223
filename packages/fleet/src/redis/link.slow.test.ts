import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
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

test("connecting to a cluster that is down fails, and the link is ready once the cluster is back", async () => {
  const original = openLink(redisAddress({ redisUrl: (await redisClusterForTest()).url }), {});
  onTestFinished(() => original.disconnect());
  await original.ping();
  const link = original.duplicate([], { lazyConnect: true });
  onTestFinished(() => link.disconnect());
  const [owner] = original.slots[0];
  const nodes = original.nodes();
  await Promise.all(nodes.map((node) => node.cluster("DELSLOTS", 0)));

  const outcome = link.connect().then(
    () => "connected",
    () => "failed",
  );
  await once(link, "reconnecting");
  expect(await Promise.race([outcome, setImmediate("still waiting")])).toBe("failed");

  await nodes.find(({ options }) => `${options.host}:${options.port}` === owner).cluster("ADDSLOTS", 0);
  await expect.poll(() => link.status, { timeout: 30_000 }).toBe("ready");
});
