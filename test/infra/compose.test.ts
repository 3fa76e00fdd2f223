import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "vitest";
import { parse } from "yaml";
import { scratchFolder } from "../support/scratch.ts";
import { composeConfig, makeEnv, resolvedServices } from "./compose.ts";
import { ROOT, read } from "./programs.ts";

const REPOS = "https://git.example/team";

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  folder: async ({}, use) => {
    const folder = scratchFolder();
    await makeEnv(folder, REPOS);
    await use(folder);
  },
  services: async ({ folder }, use) => use(await resolvedServices(folder)),
});

const linesOf = (folder) => readFileSync(join(folder, ".env"), "utf8").trim().split("\n");
const namesWhere = (services, holds) => Object.keys(services).filter((name) => holds(services[name]));

test("no secret has a default, and a missing one is named", async ({ folder }) => {
  const lines = linesOf(folder);
  expect(lines).toHaveLength(5);
  for (const missing of lines) {
    writeFileSync(join(folder, ".env"), lines.filter((line) => line !== missing).join("\n"));
    const { code, stderr } = await composeConfig(folder);
    expect(code).not.toBe(0);
    expect(stderr).toContain(missing.split("=")[0]);
  }
});

test("make-env.sh makes fresh secrets that only their owner can read, and never replaces them", async ({ folder }) => {
  const other = scratchFolder();
  expect(await makeEnv(other)).toMatchObject({ code: 2, stderr: expect.stringContaining("usage") });
  await makeEnv(other, REPOS);
  const before = linesOf(folder);
  const secrets = [...before.slice(1), ...linesOf(other).slice(1)].map((line) => line.split("=")[1]);
  expect(new Set(secrets.filter((secret) => /^[0-9a-f]{48}$/.test(secret))).size).toBe(8);
  expect(statSync(join(folder, ".env")).mode & 0o777).toBe(0o600);

  expect((await makeEnv(folder, REPOS)).code).toBe(2);
  expect(linesOf(folder)).toEqual(before);
});

test("only the producer, Prometheus and Grafana publish a port, and on loopback", ({ services }) => {
  expect(namesWhere(services, ({ ports }) => ports)).toEqual(["grafana", "producer", "prometheus"]);
  expect(namesWhere(services, ({ ports }) => ports?.some(({ host_ip }) => host_ip !== "127.0.0.1"))).toEqual([]);
});

test("the finalizer alone has the signing key, and the producer alone the operator's token", ({ services }) => {
  const holding = (text) => namesWhere(services, (service) => JSON.stringify(service).includes(text));
  expect(holding("VETO_SIGNING_KEY")).toEqual(["finalizer"]);
  expect(holding('"source":"keys"')).toEqual(["finalizer"]);
  expect(holding('"source":"forge"')).toEqual(["forge", "producer"]);
  expect(holding(services.producer.environment.VETO_TOKEN)).toEqual(["producer"]);
});

test("only workers are let out of Docker's profiles, and they get no capability", ({ services }) => {
  expect(namesWhere(services, ({ security_opt }) => String(security_opt).includes("unconfined"))).toEqual(["worker"]);
  expect(namesWhere(services, ({ cap_add }) => cap_add)).toEqual(["store"]);
  for (const service of Object.values(services)) {
    expect(service).toMatchObject({ cap_drop: ["ALL"], healthcheck: { test: expect.any(Array) } });
    expect(service.security_opt).toContain("no-new-privileges:true");
    expect(service.privileged).toBeUndefined();
  }
});

test("workers can be scaled, since they share no writable volume, port or name", ({ services: { worker } }) => {
  expect(worker.deploy.replicas).toBe(2);
  const writable = worker.volumes.filter(({ read_only }) => !read_only);
  expect([worker.ports, worker.container_name, ...writable.map(({ source }) => source)].filter(Boolean)).toEqual([]);
});

test("Grafana is given the dashboard, and the address of Prometheus", ({ services: { grafana, prometheus } }) => {
  const onHost = (path) => {
    const { source, target } = grafana.volumes.find((volume) => path.startsWith(volume.target));
    return source + path.slice(target.length);
  };
  const [provider] = parse(read("infra/grafana/provisioning/dashboards/veto.yml")).providers;
  const [source] = parse(read("infra/grafana/provisioning/datasources/prometheus.yml")).datasources;
  expect(onHost("/etc/grafana/provisioning")).toBe(join(ROOT, "infra/grafana/provisioning"));
  expect(existsSync(join(onHost(provider.options.path), "veto.json"))).toBe(true);
  expect(existsSync(onHost(grafana.environment.GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH))).toBe(true);
  expect(source.url).toBe(`http://prometheus:${prometheus.ports[0].target}`);
  expect(Object.keys(prometheus.networks)).toEqual(expect.arrayContaining(Object.keys(grafana.networks)));
});
