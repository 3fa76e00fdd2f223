// The compose file's fleet, started by the steps of docs/how-to/deploying.md, under a real Prometheus.
import { mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { VetoClient } from "@veto/client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { createRepository } from "../support/repository.ts";
import { addToEnv, makeEnv, resolvedServices } from "./compose.ts";
import { createPlainHost } from "./plain-host.ts";
import { blocksOf, read, run } from "./programs.ts";

const START_TIMEOUT_MS = 600_000;
const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-compose-")));
let host: Awaited<ReturnType<typeof createPlainHost>>;
let client: VetoClient;
let repo: ReturnType<typeof createRepository>;

async function veto(service, command) {
  const { code, stdout, stderr } = await host.runIn(service, command.split(" "));
  expect(code, stdout + stderr).toBe(0);
  return stdout.trim();
}

beforeAll(async () => {
  repo = createRepository({ ".veto.yml": "test: { run: test ! -e broken }\n" }, join(folder, "repos/app"));
  await makeEnv(folder, join(folder, "repos"));
  host = await createPlainHost(folder);
  await veto("finalizer", "keygen /keys/signing.pem");
  for (const file of ["/secrets/secrets.key", "/forge/forge.key"]) await veto("producer", `keygen ${file}`);
  await Promise.all([host.start("redis"), host.start("store")]);
  await Promise.all(["producer", "worker", "finalizer"].flatMap((name) => [host.start(name), host.start(name, 2)]));
  const token = await veto("producer", "token create scanner --scope read,submit");
  addToEnv(folder, { VETO_SCANNER_TOKEN: token });
  await Promise.all([host.start("scanner"), host.start("forge")]);
  host.writePrometheusSettings();
  await host.start("prometheus");
  client = new VetoClient({
    url: host.urlOf(7380),
    token: (await resolvedServices(folder)).producer.environment.VETO_TOKEN,
  });
  // A rate needs a sample from before the first review.
  while ((await valuesOf("count(up == 1)"))[0] !== 8) await new Promise((resolve) => setTimeout(resolve, 200));
}, START_TIMEOUT_MS);

afterAll(async () => {
  await host?.stop();
  await rm(folder, { recursive: true, force: true, maxRetries: 5 });
});

async function prometheus(path, query = {}) {
  const answer = await (await fetch(`${host.urlOf(9090)}/api/v1/${path}?${new URLSearchParams(query)}`)).json();
  if (answer.status !== "success") throw new Error(`${answer.error}: ${query.query}`);
  return answer.data;
}

async function valuesOf(query) {
  return (await prometheus("query", { query })).result.map(({ value }) => Number(value[1])).filter(Number.isFinite);
}

async function review(name, edits) {
  await client.submit([{ id: name, kind: "commit", repo: repo.path, head: repo.branch(name, edits) }]);
  return client.wait(name);
}

test("the fleet reviews commits in the sandbox, and every query of the dashboard and the docs returns data", async () => {
  expect(await review("good", { "fine.md": "" })).toMatchObject({ outcome: "passed", run: { sandbox: "bubblewrap" } });
  expect(await review("bad", { broken: "" })).toMatchObject({ outcome: "rejected" });

  const { panels } = JSON.parse(read("infra/grafana/dashboards/veto.json"));
  const queries = [
    ...panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr)),
    ...blocksOf("docs/reference/metrics.md", "promql"),
  ];
  expect(queries.length).toBeGreaterThan(30);
  const withoutData = async () => {
    const answers = await Promise.all(
      queries.map((query) => valuesOf(query.replace(/\$__(rate_interval|range)/g, "15m"))),
    );
    return queries.filter((_, index) => answers[index].length === 0);
  };
  await expect.poll(withoutData, { interval: 1000 }).toEqual([]);
});

test("a healthy fleet meets no alert's condition, and every metric that the rules name exists", async () => {
  const rules = parse(read("infra/prometheus/alerts.yml")).groups.flatMap((group) => group.rules);
  for (const { expr } of rules) {
    await expect.poll(() => valuesOf(expr), { message: expr }).toEqual([]);
    for (const selector of expr.match(/veto_\w+(\{.*?\})?/g))
      expect(await valuesOf(selector), selector).not.toEqual([]);
  }
  expect((await prometheus("rules")).groups[0].rules).toHaveLength(rules.length);
});

test("docs/reference/metrics.md lists exactly the metrics that are exported, with their types and labels", async () => {
  const rows = [...read("docs/reference/metrics.md").matchAll(/^\| `(veto_\w+)` \| (\w+) \|(.*?)\|/gm)];
  const documented = rows.map(([, name, type, labels]) => [name, type, (labels.match(/\w+/g) ?? []).sort()]);
  await review("measured", { measured: "" });
  const exported = async () => {
    const own = Object.entries(await prometheus("metadata")).filter(([name]) => !/^veto_(process|nodejs)_/.test(name));
    const described = own.map(async ([name, [{ type }]]) => {
      const labels = await prometheus("labels", { "match[]": type === "histogram" ? `${name}_count` : name });
      return [name, type, labels.filter((label) => !["__name__", "job", "instance"].includes(label))];
    });
    return (await Promise.all(described)).sort();
  };
  await expect.poll(exported, { interval: 1000 }).toEqual(documented.sort());
});

test("the commands of the runbook work inside the services", async () => {
  await veto("worker", "doctor");
  await veto("producer", "reindex");
  await veto("producer", "gc --logs-days 30");
  await veto("producer", "queue list");
  expect(await veto("producer", "key --all")).toContain("BEGIN PUBLIC KEY");
});

test("a service that has no volume for its data writes none, since its container is read-only", async () => {
  await review("stored", { stored: "" });
  for (const name of ["producer-2", "finalizer-2"])
    expect(readdirSync(join(folder, name), { recursive: true })).toEqual(["data"]);
});

test("Redis and the store refuse a caller with no secret", async () => {
  expect((await run("redis-cli", ["-p", new URL(host.urlOf(6379)).port, "ping"])).stdout).toContain("NOAUTH");
  expect((await fetch(`${host.urlOf(8333)}/veto`)).status).toBe(403);
});
