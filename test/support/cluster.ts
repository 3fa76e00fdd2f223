import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateKeyPem } from "@veto/attest";
import { VetoClient } from "@veto/client";
import { onTestFinished } from "vitest";
import { OPERATOR_TOKEN, startService } from "./fleet.ts";
import { freePort, redisForTest } from "./redis.ts";
import { scratchFolder } from "./scratch.ts";

/**
 * A Redis and a store, on which a test starts the services that it wants. Each has a data folder of its own, and only
 * finalizers have the key. `store` is the settings of an S3 store; without it, a folder is shared. `server` is a
 * Redis that the test has started itself.
 */
export async function clusterForTest({
  env: given = {},
  store = undefined,
  spawned = false,
  redis: redisOptions = {},
  server = undefined,
} = {}) {
  const folder = scratchFolder();
  const redis = server ?? (await redisForTest(redisOptions));
  const keyFile = join(folder, "signing.pem");
  writeFileSync(keyFile, generateKeyPem(), { mode: 0o600 });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    VETO_REDIS_URL: redis.url,
    VETO_ALLOWED_REPOS: "/",
    VETO_BACKOFF_S: "0.05",
    VETO_DRAIN_S: "1",
    VETO_DATA: join(folder, "data"),
    ...(store ?? { VETO_STORE: join(folder, "store") }),
    ...given,
  };
  const started = [];
  onTestFinished(() => Promise.all(started.map((service) => service.stop())));
  const start = async (args, more, smallDisk?) => {
    const data = join(folder, `${args[0]}-${crypto.randomUUID().slice(0, 8)}`);
    const service = await startService(args, { env: { ...env, VETO_DATA: data, ...more }, spawned, smallDisk });
    started.push(service);
    const kill = () => service.child.kill("SIGKILL") && service.finished;
    return {
      ...service,
      data,
      kill,
      pause: () => service.child.kill("SIGSTOP"),
      resume: () => service.child.kill("SIGCONT"),
    };
  };
  return {
    url,
    env,
    folder,
    redis,
    client: new VetoClient({ url, token: OPERATOR_TOKEN, retryForMs: 150_000 }),
    /** One request, with no retry. */
    request: (method, path, { token = OPERATOR_TOKEN, body = undefined } = {}) =>
      request(url, method, path, { token, body }),
    producer: (more = {}) => start(["producer", "--port", String(port)], { VETO_TOKEN: OPERATOR_TOKEN, ...more }),
    worker: (more = {}, { concurrency = 1, smallDisk = undefined } = {}) =>
      start(["worker", "--concurrency", String(concurrency)], more, smallDisk),
    finalizer: (more = {}) => start(["finalizer"], { VETO_SIGNING_KEY: keyFile, ...more }),
  };
}

/** A client with a tenant of its own, which may use any repository. */
export async function teamOn({ client, url }, tenant, settings = {}) {
  await client.setTenant(tenant, { allowed_repos: ["*"], ...settings });
  const { token } = await client.createToken({ name: "ci", tenant, scopes: ["admin"] });
  return new VetoClient({ url, token });
}

export async function request(url, method, path, { token, body = undefined }) {
  const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
  const response = await fetch(url + path, {
    method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: raw ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const json = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
  return { status: response.status, headers: response.headers, text, json };
}
