import { expect, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { diffTask } from "../support/tasks.ts";

const idsOf = ({ events }) => events.map(({ id }) => id);

test("events list each finished review once and in order, to its own tenant, and a cursor outlives a restart", async () => {
  const cluster = await clusterForTest({ env: { VETO_INDEX_SIZE: "3" } });
  const { client } = cluster;
  const [producer] = await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  const finish = async (...ids) => {
    for (const id of ids) await client.submit(diffTask({ id })).then(() => client.wait(id));
  };
  const empty = await client.events();
  expect(empty).toEqual({ events: [], next_cursor: expect.any(String) });
  const waiting = client.events({ after: empty.next_cursor, wait: 60 });
  await finish("z");
  const first = await waiting;
  expect(first.events).toMatchObject([{ id: "z", outcome: "passed", kind: "patch", reasons: [] }]);

  await finish("y", "z", "x");
  await producer.stop();
  await cluster.producer();
  const second = await client.events({ after: first.next_cursor, limit: 1 });
  const third = await client.events({ after: second.next_cursor });
  expect([second, third, await client.events()].map(idsOf)).toEqual([["y"], ["x"], ["z", "y", "x"]]);
  expect(await client.events({ after: third.next_cursor, wait: 0.01 })).toEqual({ ...third, events: [] });

  const { token } = await client.createToken({ name: "other", tenant: "other", scopes: ["read"] });
  expect((await cluster.request("GET", "/v1/events", { token })).json.events).toEqual([]);
  expect((await cluster.request("GET", "/v1/events?after=yesterday")).status).toBe(400);

  await finish("w", "v");
  const late = await client.events({ after: first.next_cursor });
  expect([idsOf(late), late.gap]).toEqual([["x", "w", "v"], true]);
});
