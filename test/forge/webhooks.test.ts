import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { veto as runVeto } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { isWebhookAllowed } from "@veto/forge";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { fleetForTest, metricValue, startService } from "../support/fleet.ts";
import { redisForTest } from "../support/redis.ts";
import { scratchFolder } from "../support/scratch.ts";
import { diffTask } from "../support/tasks.ts";

/** Answers with each of `statuses` in turn, and then with 204. */
async function receiver(statuses) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await text(request) });
    if (request.url.endsWith("/silent")) return;
    const status = request.url.endsWith("/gone") ? 410 : (statuses.shift() ?? 204);
    response.writeHead(status, { location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { received, url: `http://127.0.0.1:${server.address().port}` };
}

test("each later event of the tenant is delivered, signed, and retried under one id until it is accepted", async () => {
  const { received, url } = await receiver([500, 307]);
  const fleet = await fleetForTest({ env: { VETO_ALLOWED_WEBHOOKS: `${url}/in` } });
  const veto = (...args) => runVeto(args, { env: fleet.env });
  const finish = (id, client = fleet.client) => client.submit(diffTask({ id })).then(() => client.wait(id));
  const { token } = await fleet.client.createToken({ name: "other", tenant: "other", scopes: ["admin"] });
  const other = new VetoClient({ url: fleet.url, token });

  await finish("before");
  expect((await veto("webhook", "add", `${url}/out`)).err).toContain("outside VETO_ALLOWED_WEBHOOKS");
  const secret = (await veto("webhook", "add", `${url}/in/a`)).out.trim();
  await finish("theirs", other);
  await finish("ours");
  const delivered = async () => metricValue(await fleet.metrics(), 'veto_webhook_deliveries_total{result="delivered"}');
  await expect.poll(delivered).toBe(1);
  expect(received.map(({ path, headers, body }) => [path, new Webhook(secret).verify(body, headers)])).toMatchObject(
    Array(3).fill(["/in/a", { type: "review.finished", id: "ours", outcome: "passed" }]),
  );
  expect(new Set(received.map(({ headers }) => headers["webhook-id"])).size).toBe(1);

  const [{ id }] = await fleet.client.webhooks.list();
  expect((await veto("webhook", "list")).out).toMatch(new RegExp(`^${id} +default .*/in/a$`, "m"));
  expect(await other.webhooks.list()).toEqual([]);
  await expect(other.webhooks.remove(id)).rejects.toThrow("no such webhook");
  await expect(other.webhooks.add({ url: `${url}/in`, tenant: "default" })).rejects.toThrow("only the operator");
  expect(await veto("webhook", "remove", `${url}/in/a`)).toMatchObject({ code: 0 });
  await veto("webhook", "add", `${url}/in/b`);
  await finish("last");
  await expect.poll(delivered).toBe(2);
  expect(received.slice(3).map(({ path }) => path)).toEqual(["/in/b"]);
});

test("a silent endpoint holds up no other, one that answers 410 gets no more, and one can take the audit trail", async () => {
  const { received, url } = await receiver([]);
  const { client } = await fleetForTest({ env: { VETO_ALLOWED_WEBHOOKS: url } });
  await client.webhooks.add({ url: `${url}/audit`, events: "audit" });
  for (const path of ["silent", "gone", "well"]) await client.webhooks.add({ url: `${url}/${path}` });
  await client.submit(Array.from({ length: 50 }, (_, at) => diffTask({ id: `many-${at}` })));
  const at = (name) => received.filter(({ path }) => path === `/${name}`);
  await expect.poll(() => at("well")).toHaveLength(50);
  await expect
    .poll(async () => (await client.webhooks.list()).map((one) => "disabled_at" in one))
    .toEqual([false, false, true, false]);
  expect(Math.max(at("silent").length, at("gone").length)).toBeLessThanOrEqual(16);
  await expect
    .poll(() => at("audit").map(({ body }) => JSON.parse(body).type))
    .toEqual(Array(4).fill("audit.webhook.added"));
});

test("what the previous release had queued for an endpoint is still delivered", async () => {
  const { received, url } = await receiver([]);
  const server = await redisForTest();
  const redis = new Redis(server.url);
  onTestFinished(() => redis.disconnect());
  const key = join(scratchFolder(), "forge.key");
  writeFileSync(key, crypto.randomUUID());
  const cluster = await clusterForTest({ server, env: { VETO_ALLOWED_WEBHOOKS: url, VETO_FORGE_KEY: key } });
  await cluster.producer();
  const { id } = await cluster.client.webhooks.add({ url });
  const queue = new Queue("webhooks", { connection: redis, prefix: "veto:{webhooks}" });
  await queue.add("review.finished", { endpoint: id, body: "{}" }, { jobId: `${id}_5`, delay: 60_000 });
  await redis.hset("veto:{webhooks}:cursors", id, "5");
  const service = await startService(["forge", "serve"], { env: cluster.env });
  onTestFinished(() => service.stop());
  await expect.poll(() => received.map(({ headers }) => headers["webhook-id"])).toEqual([`msg_${id}_5`]);
  expect(await queue.getDelayedCount()).toBe(0);
});

test.for([
  ["https://ci.example.com/veto/a?b", true],
  ["https://CI.example.com:443/veto", true],
  ["https://ci.example.com/veto-other", false],
  ["https://ci.example.com/veto/../admin", false],
  ["https://ci.example.com/veto/..%2fadmin", false],
  ["https://ci.example.com.example.org/veto", false],
  ["https://ci.example.com:8443/veto", false],
  ["http://ci.example.com/veto", false],
])("within the prefix https://ci.example.com/veto/, %s is allowed: %s", ([url, isAllowed]) => {
  expect([isWebhookAllowed(url, ["https://ci.example.com/veto/"]), isWebhookAllowed(url)]).toEqual([isAllowed, false]);
});
