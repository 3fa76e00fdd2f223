import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { veto } from "@veto/cli/testing";
import { VetoClient } from "@veto/client";
import { isListening, privateSocket } from "@veto/fleet";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { clusterForTest } from "../support/cluster.ts";
import { fleetForTest, metricValue, startService } from "../support/fleet.ts";
import { freePort, REDIS_PASSWORD } from "../support/redis.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkedRepository, diffTask, heldCommand } from "../support/tasks.ts";

const outcomeOf = async (client, task) => {
  const { outcome, reasons } = await client.wait((await client.submit([task]))[0].id);
  return [outcome, ...reasons.map(({ code, message }) => `${code}: ${message}`)].join(" ");
};

test("`veto up` keeps its token, key and tasks across a restart, and takes its Redis with it even when killed", async () => {
  // Deep enough that the socket has to go elsewhere.
  const env = { VETO_DATA: join(scratchFolder(), "d".repeat(120)), VETO_LOCK_S: "2" };
  const [repo, held] = [checkedRepository(), heldCommand()];
  const up = async (spawned) => {
    const service = await startService(["up"], { env, spawned });
    onTestFinished(() => service.stop());
    return {
      ...service,
      client: new VetoClient({ url: service.url, token: readFileSync(join(env.VETO_DATA, "token"), "utf8").trim() }),
    };
  };
  const first = await up(true);
  await first.client.submit([repo.task("good", { id: "kept", commands: held.commands })]);
  await expect.poll(held.pids).toHaveLength(1);
  const keys = await first.client.keys();
  expect(await veto(["up", "--port", "0"], { env })).toMatchObject({
    code: 2,
    err: expect.stringContaining("another `veto up`"),
  });
  first.child.kill("SIGKILL");
  await expect.poll(held.pids).toEqual([]);
  await expect.poll(() => isListening(privateSocket(env.VETO_DATA))).toBe(false);

  const second = await up(false);
  await expect.poll(held.pids).toHaveLength(1);
  held.release();
  expect(await second.client.wait("kept")).toMatchObject({ outcome: "approved", run: { attempts: 2 } });
  expect(await second.client.keys()).toEqual(keys);
  expect((await second.stop()).code).toBe(0);
  expect(existsSync(privateSocket(env.VETO_DATA))).toBe(false);
});

test("`veto up` starts its Redis again when that dies", async () => {
  const { client, data } = await fleetForTest();
  const admin = new Redis({ path: privateSocket(data), retryStrategy: null });
  await admin.shutdown("NOSAVE").catch(() => {});
  expect(await outcomeOf(client, diffTask())).toBe("passed");
});

test.each([
  [{ VETO_DRAIN_S: "soon" }, "VETO_DRAIN_S: expected a number"],
  [{ VETO_LOG_LEVEL: "loud" }, "VETO_LOG_LEVEL"],
  [{ VETO_REDIS_URL: "http://:secret@127.0.0.1" }, "VETO_REDIS_URL: expected redis://"],
  [{ VETO_REDIS_CA: "ca.pem" }, "does not start with rediss://"],
  [{ VETO_TOKEN: `veto_${"0".repeat(16)}_${"a".repeat(43)}` }, "a team's token"],
  [{ PATH: "/none", VETO_TOOLS: "/none" }, "redis-server is not installed"],
])("%j stops `veto up` with its cause", async (env, cause) => {
  const { code, err } = await veto(["up", "--port", "0"], { env: { VETO_DATA: scratchFolder(), ...env } });
  expect([code, err]).toEqual([2, expect.stringContaining(cause)]);
  expect(err).not.toContain("secret");
});

test("a Redis that evicts keys, a wrong password, a taken port and a missing key are refused at start", async () => {
  const cluster = await clusterForTest();
  const refusal = async (args, env = {}) => {
    const { code, out, err } = await veto(args, { env: { ...cluster.env, ...env } });
    return `${code} ${out}${err}`;
  };
  const wrong = await refusal(["worker", "--port", "0"], {
    VETO_REDIS_URL: cluster.redis.url.replace(/:p.*@/, ":guess@"),
  });
  expect(wrong).toMatch(/^2 .*WRONGPASS/s);
  expect(wrong).not.toContain("guess");
  expect(await refusal(["worker", "--port", "0"], { VETO_REDIS_URL: "" })).toMatch(/^2 .*VETO_REDIS_URL is not set/s);
  expect(await refusal(["producer", "--port", "0"], { VETO_STORE: "s3:/bucket" })).toMatch(/^2 .*VETO_STORE must be/s);
  expect(await refusal(["finalizer", "--port", "0"])).toMatch(/^2 .*VETO_SIGNING_KEY/s);
  expect(await refusal(["producer", "--port", new URL((await cluster.producer()).url).port])).toMatch(
    /^2 .*the port is taken/s,
  );
  await cluster.redis.admin.config("SET", "maxmemory-policy", "allkeys-lru");
  expect(await refusal(["producer", "--port", "0"])).toMatch(/^2 .*set it to noeviction/s);
});

test("services that start before Redis say why they are not ready, and begin when it does", async () => {
  const cluster = await clusterForTest();
  await cluster.redis.kill();
  const services = await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  for (const { url, readiness } of services) {
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
    expect(await readiness()).toMatchObject({
      ready: false,
      problems: { redis: expect.stringContaining("ECONNREFUSED") },
    });
  }
  expect(metricValue(await services[1].metrics(), 'veto_dependency_up{service="worker",dependency="redis"}')).toBe(0);
  await cluster.redis.restart();
  expect(await outcomeOf(cluster.client, diffTask())).toBe("passed");
});

test("the fleet works over TLS with a password, and refuses a certificate that it cannot trust", async () => {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(scratchFolder(), name));
  const subject = ["-subj", "/CN=redis", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "ignore",
  });
  const port = await freePort();
  const VETO_REDIS_URL = `rediss://:${encodeURIComponent(REDIS_PASSWORD)}@127.0.0.1:${port}/3`;
  const settings = { "tls-port": port, "tls-cert-file": cert, "tls-key-file": key, "tls-auth-clients": "no" };
  const cluster = await clusterForTest({ redis: { settings }, env: { VETO_REDIS_URL, VETO_REDIS_CA: cert } });
  await Promise.all([cluster.producer(), cluster.worker(), cluster.finalizer()]);
  expect(await outcomeOf(cluster.client, diffTask())).toBe("passed");
  await expect(cluster.worker({ VETO_REDIS_CA: "" })).rejects.toThrow("certificate");
});

test.each([
  ["needs a password", REDIS_PASSWORD, (url) => ({ VETO_REDIS_URL: url }), "approved"],
  ["needs none", "", (url) => ({ VETO_REDIS_URL: url }), "without a password"],
  ["takes any", "", (url) => ({ VETO_REDIS_URL: url.replace("//", "//default:any@") }), "without a password"],
  ["is safe, but the operator forbids it", REDIS_PASSWORD, () => ({ VETO_NETWORK: "Deny" }), "VETO_NETWORK=deny"],
])("a networked bootstrap, when Redis %s", async (_name, password, env, expected) => {
  const cluster = await clusterForTest({ redis: { password } });
  await Promise.all([cluster.producer(), cluster.worker(env(cluster.redis.url)), cluster.finalizer()]);
  const task = checkedRepository().task("good", { policy: { bootstrap: { run: "true", network: true } } });
  expect(await outcomeOf(cluster.client, task)).toContain(expected);
});

test("a worker fetches nothing outside its own list, not even through a link", async () => {
  const [cluster, repo, allowed] = [await clusterForTest(), checkedRepository(), scratchFolder()];
  symlinkSync(repo.path, join(allowed, "link"));
  repo.git("clone", "-q", "--mirror", ".", join(allowed, "real"));
  await Promise.all([cluster.producer(), cluster.worker({ VETO_ALLOWED_REPOS: allowed }), cluster.finalizer()]);
  for (const path of [repo.path, join(allowed, "link")]) {
    expect(await outcomeOf(cluster.client, repo.task("good", { repo: path }))).toMatch(
      /^inconclusive repo_unreachable: .*VETO_ALLOWED_REPOS/,
    );
  }
  expect(await outcomeOf(cluster.client, repo.task("good", { repo: join(allowed, "real") }))).toBe("approved");
});

test("`veto up` hides its signing key from tests, even in a folder that they can see", async () => {
  const folder = scratchFolder();
  const key = join(folder, "signing.pem");
  await veto(["keygen", key]);
  const { client } = await fleetForTest({ env: { VETO_SIGNING_KEY: key, VETO_SANDBOX_MOUNTS: folder } });
  const commands = { test: `test -d ${folder} && ! grep -q PRIVATE ${key}` };
  expect(await outcomeOf(client, checkedRepository().task("good", { commands }))).toBe("approved");
});
