import { spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { freePort } from "../support/redis.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { program } from "./programs.ts";

/** Kubernetes' own API server on etcd, on loopback. It has no kubelet and no controller, so nothing ever runs. */
export async function apiServerForTest() {
  const folder = scratchFolder();
  const [token, client, peer, port] = [randomUUID(), await freePort(), await freePort(), await freePort()];
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" });
  writeFiles(folder, { tokens: `${token},admin,admin,system:masters\n`, "accounts.pem": key });
  let log = "";
  const start = (name, flags) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = spawn(program(name), args, { cwd: folder, env: {}, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-3000)));
    const ended = once(child, "exit");
    onTestFinished(async () => void (child.kill("SIGKILL") && (await ended)));
  };
  const [etcd, peers] = [client, peer].map((number) => `http://127.0.0.1:${number}`);
  start("etcd", {
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": peers,
    "initial-advertise-peer-urls": peers,
    "initial-cluster": `default=${peers}`,
    "unsafe-no-fsync": true,
  });
  start("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": port,
    "cert-dir": "certs",
    "token-auth-file": "tokens",
    "service-account-key-file": "accounts.pem",
    "service-account-signing-key-file": "accounts.pem",
    "service-account-issuer": "https://veto.invalid",
    "service-cluster-ip-range": "10.0.0.0/24",
  });

  /** Gives the server's message if it refuses, and its warnings. */
  async function call(method, path, body?) {
    const ca = readFileSync(join(folder, "certs/apiserver.crt"));
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const sent = request({ host: "127.0.0.1", port, method, path, headers, ca }).end(JSON.stringify(body));
    const [response] = await once(sent, "response");
    const { message } = await json(response);
    return { refusal: response.statusCode < 300 ? undefined : message, warning: response.headers.warning };
  }
  await expect
    .poll(() => call("GET", "/api/v1/namespaces/default").catch(() => log), { timeout: 150_000, interval: 500 })
    .toEqual({});

  const create = (object, { namespace = undefined, dryRun = false } = {}) => {
    const { apiVersion, kind } = object;
    const plural = `${kind.toLowerCase().replace(/y$/, "ie")}s`;
    const path = [
      apiVersion.includes("/") ? "/apis" : "/api",
      apiVersion,
      ...(namespace ? ["namespaces", namespace] : []),
    ];
    return call("POST", `${path.join("/")}/${plural}?fieldValidation=Strict${dryRun ? "&dryRun=All" : ""}`, object);
  };
  return { create };
}
