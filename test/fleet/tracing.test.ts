import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { veto } from "@veto/cli/testing";
import { startTracer } from "@veto/fleet";
import { expect, onTestFinished, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository } from "../support/tasks.ts";

async function collectorForTest() {
  const spans = [];
  const valuesOf = (attributes) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  const server = createServer(async (request, response) => {
    for (const { resource, scopeSpans } of request.url === "/v1/traces" ? (await json(request)).resourceSpans : []) {
      const service = valuesOf(resource.attributes)["service.name"];
      for (const span of scopeSpans[0].spans) spans.push({ ...span, service, attributes: valuesOf(span.attributes) });
    }
    response.end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { spans, url: `http://127.0.0.1:${server.address().port}/` };
}

test("a review is one trace across the services, in which only the environment's faults are errors", async () => {
  const { spans, url } = await collectorForTest();
  const cluster = await clusterForTest({ env: { OTEL_EXPORTER_OTLP_ENDPOINT: url, VETO_ATTEMPTS: "2" } });
  const services = await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  const { task } = checkedRepository();
  await cluster.client.submit([task("bad", { id: "rejected" }), task("absent", { id: "faulty" })]);
  await Promise.all(["rejected", "faulty"].map((id) => cluster.client.wait(id)));
  await Promise.all(services.map((service) => service.stop()));

  const rootOf = (id) => spans.find(({ name, attributes }) => name === "review" && attributes["veto.review.id"] === id);
  const childrenOf = (parent) =>
    spans
      .filter(({ traceId, parentSpanId }) => traceId === parent.traceId && parentSpanId === parent.spanId)
      .sort((a, b) => Number(BigInt(a.startTimeUnixNano) - BigInt(b.startTimeUnixNano)));
  const outline = (root) =>
    [root, ...childrenOf(root)].map(({ name, service, status }) => [name, service, status.message]);
  expect(outline(rootOf("rejected"))).toEqual([
    ["review", "veto-finalizer", undefined],
    ["submit", "veto-producer", undefined],
    ["attempt", "veto-worker", undefined],
    ["sign", "veto-finalizer", undefined],
  ]);
  expect(rootOf("rejected").attributes["veto.outcome"]).toBe("rejected");
  const stages = childrenOf(childrenOf(rootOf("rejected"))[1]).map(({ name }) => name);
  expect(stages).toEqual(expect.arrayContaining(["fetch", "inspect", "checkout", "tests", "control"]));
  expect(outline(rootOf("faulty")).filter(([, , fault]) => fault === "commit_missing")).toHaveLength(3);
});

test("tracing is off unless a collector is named, and a wrong address stops the service", async () => {
  for (const env of [{}, { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1", OTEL_SDK_DISABLED: "TRUE" }]) {
    expect(await startTracer("worker", env)).toBeUndefined();
  }
  const env = { VETO_DATA: scratchFolder(), OTEL_EXPORTER_OTLP_ENDPOINT: "collector:4318" };
  expect(await veto(["worker"], { env })).toMatchObject({ code: 2, err: expect.stringContaining("OTLP_ENDPOINT") });
});
