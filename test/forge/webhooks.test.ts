import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { veto as runVeto } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { isWebhookAllowed } from "@veto/forge";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { fleetForTest, metricValue } from "../support/fleet.ts";
import { diffTask } from "../support/tasks.ts";

/** Answers with each of `statuses` in turn, and then with 204. */
async function receiver(statuses) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await text(request) });
    response.writeHead(statuses.shift() ?? 204, { location: "/elsewhere" }).end();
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
