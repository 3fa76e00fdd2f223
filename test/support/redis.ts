import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { findProgram } from "@veto/installation";
import { Redis } from "ioredis";
import { onTestFinished } from "vitest";
import { scratchFolder } from "./scratch.ts";

export const REDIS_PASSWORD = "p@ss word/1";

const PORTS_A_WORKER = 1200;
const FIRST_PORT = 10_100 + (Number(process.env.VITEST_POOL_ID ?? 0) % 2) * PORTS_A_WORKER;
let portsGiven = randomInt(PORTS_A_WORKER);

/**
 * Nothing takes it before its server is up or while that is down: it is below the range that the kernel hands out, and
 * each of vitest's workers goes through a range of its own.
 */
export async function freePort() {
  const port = FIRST_PORT + (portsGiven++ % PORTS_A_WORKER);
  const server = createServer();
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch {
    return freePort();
  }
  await once(server.close(), "close");
  return port;
}

/**
 * A real, persistent Redis on loopback, which ends with the test. `settings` go into its configuration file, one line
 * for each value of a list. With `sentinel` settings it is a sentinel.
 */
export async function redisForTest({ password = REDIS_PASSWORD, settings = {} } = {}) {
  const [port, dir] = [await freePort(), scratchFolder()];
  const isSentinel = "sentinel" in settings;
  const data = { appendonly: "yes", appendfsync: "always", save: '""', masterauth: JSON.stringify(password) };
  const all = {
    port,
    dir,
    bind: "127.0.0.1",
    requirepass: JSON.stringify(password),
    ...(!isSentinel && data),
    ...settings,
  };
  const lines = Object.entries(all).flatMap(([name, values]) => [values].flat().map((value) => `${name} ${value}\n`));
  writeFileSync(join(dir, "redis.conf"), lines.join(""));
  const flags = [join(dir, "redis.conf"), ...(isSentinel ? ["--sentinel"] : [])];
  const admin = new Redis({ host: "127.0.0.1", port, password, retryStrategy: () => 20, maxRetriesPerRequest: null });
  admin.on("error", () => {});
  let server: ChildProcess;
  let exited: Promise<unknown>;
  const start = async () => {
    server = spawn(findProgram("redis-server"), flags, { stdio: "ignore" });
    exited = once(server, "exit");
    const answered = await Promise.race([admin.ping(), exited.then(() => undefined)]);
    if (!answered) throw new Error(`redis-server did not start on port ${port}`);
  };
  const kill = async () => {
    server.kill("SIGKILL");
    await exited;
  };
  onTestFinished(async () => {
    admin.disconnect();
    await kill();
  });
  await start();
  const url = `redis://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${port}`;
  return {
    url,
    port,
    dir,
    admin,
    kill,
    restart: start,
    pause: () => server.kill("SIGSTOP"),
    resume: () => server.kill("SIGCONT"),
  };
}
