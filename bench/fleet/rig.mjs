// A Redis like that of `veto up`, a folder store, and Veto's services as processes of their own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { find } from "../../scripts/setup/programs.mjs";

export const CLI = fileURLToPath(new URL("../../dist/veto.js", import.meta.url));
export const TOKEN = "benchmark-token";

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2;
}

export async function withRig(use) {
  const folder = mkdtempSync(join(tmpdir(), "veto-bench-"));
  const socket = join(folder, "redis.sock");
  const env = {
    ...process.env,
    VETO_REDIS_URL: `unix://${socket}`,
    VETO_STORE: join(folder, "store"),
    VETO_SIGNING_KEY: join(folder, "key.pem"),
    VETO_TOKEN: TOKEN,
    VETO_ALLOWED_REPOS: folder,
  };
  const children = [];
  const launch = (program, args, options) => {
    const child = spawn(program, args, options);
    children.unshift({ child, exited: once(child, "exit") });
    return child;
  };
  const flags = [
    "--port",
    "0",
    "--unixsocket",
    socket,
    "--dir",
    folder,
    "--appendonly",
    "yes",
    "--appendfsync",
    "always",
    "--save",
    "",
  ];
  const { pid: redisPid } = launch(find("redis-server") ?? "redis-server", flags, { stdio: "ignore" });
  const connect = () =>
    new Redis({ path: socket, maxRetriesPerRequest: null, retryStrategy: () => 20 }).on("error", () => {});
  const redis = connect();

  /** Logs go to a file, at the default level. */
  async function start(service) {
    const name = join(folder, `${service}-${children.length}`);
    const stdio = ["ignore", openSync(`${name}.log`, "w"), "inherit"];
    const child = launch(process.execPath, [CLI, service, "--port", "0"], { env: { ...env, VETO_DATA: name }, stdio });
    for (; child.exitCode === null; await sleep(20)) {
      const url = /"url":"([^"]+)"/.exec(readFileSync(`${name}.log`, "utf8"))?.[1];
      const peakMb = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024;
      if (url) return { url, peakMb, pid: child.pid, stop: () => child.kill() && once(child, "exit") };
    }
    throw new Error(`veto ${service} did not start`);
  }

  try {
    execFileSync(process.execPath, [CLI, "keygen", env.VETO_SIGNING_KEY]);
    await redis.ping();
    return await use({ folder, env, redis, redisPid, connect, launch, start });
  } finally {
    redis.disconnect();
    for (const { child, exited } of children) {
      child.kill();
      await exited;
    }
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Repeats a request that gets 503, as clients do. With the cores full, Redis can miss the producer's deadline. */
export async function call({ url }, path, body, tries = 5) {
  const init = {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${TOKEN}` },
    body: JSON.stringify(body),
  };
  const response = await fetch(url + path, init);
  if (response.ok) return response.json();
  const problem = await response.text();
  if (response.status !== 503 || tries === 1) throw new Error(problem);
  await sleep(1000);
  return call({ url }, path, body, tries - 1);
}

export async function submit(producer, tasks) {
  for (let at = 0; at < tasks.length; at += 1000) await call(producer, "/v1/reviews", tasks.slice(at, at + 1000));
}

/** The task's manifest. Throws unless it has this outcome. */
export async function reviewed(producer, task, outcome) {
  const [{ id }] = (await call(producer, "/v1/reviews", [task])).reviews;
  const { manifest } = await call(producer, `/v1/reviews/${id}?wait=300`);
  if (manifest?.outcome !== outcome) throw new Error(`a review was not ${outcome}: ${JSON.stringify(manifest)}`);
  return manifest;
}

const statsOf = (producer) => call(producer, "/v1/stats?window=24h");

export async function approvals(producer) {
  return (await statsOf(producer)).buckets.reduce((sum, { outcomes }) => sum + (outcomes.approved ?? 0), 0);
}

/** Seconds from the first POST until every task has a manifest. Throws unless all are approved. */
export async function secondsToReview(producer, tasks) {
  const before = await approvals(producer);
  const startedAt = performance.now();
  await submit(producer, tasks);
  await call(producer, `/v1/reviews/${tasks.at(-1).id}?wait=300`);
  while ((await statsOf(producer)).in_flight > 0) await sleep(10);
  const seconds = (performance.now() - startedAt) / 1000;
  const count = (await approvals(producer)) - before;
  if (count !== tasks.length) throw new Error(`only ${count} of ${tasks.length} tasks were approved`);
  return seconds;
}

/** The seconds of CPU that a process has used. */
export function cpuSeconds(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

let serial = 0;

/** Diff-only reviews that will be approved. */
export function diffTasks(count, more = () => ({})) {
  return Array.from({ length: count }, () => {
    const n = ++serial;
    const hunk = `@@ -1,3 +1,3 @@\n export function scale(value) {\n-  return value * ${n};\n+  return value * ${n + 1};\n }\n`;
    const file = `src/module-${n}.js`;
    return {
      id: `bench-${n}`,
      kind: "patch",
      patch: `diff --git a/${file} b/${file}\nindex 1111111..2222222 100644\n--- a/${file}\n+++ b/${file}\n${hunk}`,
      review: { pass: true, score: 0.9, reasons: ["small and clear"] },
      policy: { paths: { allow: ["src/**"] } },
      ...more(n),
    };
  });
}
