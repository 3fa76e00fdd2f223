import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { sha256 } from "@veto/core";
import { findProgram } from "@veto/installation";
import { pack } from "tar-stream";
import { expect, onTestFinished } from "vitest";
import { freePort } from "./redis.ts";
import { scratchFolder } from "./scratch.ts";

const OCI = "application/vnd.oci.image";
export const ARCHITECTURE = { x64: "amd64" }[process.arch] ?? process.arch;
const LOGIN = Buffer.from("ci:sesame").toString("base64");
/** The same login, as the registry's htpasswd file holds it. */
const HTPASSWD = "ci:$2b$04$abcdefghijklmnopqrstuuinwY/tkBVrn3xrxQI/TgnMHhkvl85RW\n";

/** A shell and a few tools, with /bin as a link, as in most distributions. */
export function busyboxLayer() {
  const tools = ["sh", "cat", "grep", "id", "ls", "sleep", "touch", "httpd", "wget", "mkdir"];
  return {
    "usr/bin/busybox": { script: readFileSync(findProgram("busybox")) },
    bin: { link: "/usr/bin" },
    ...Object.fromEntries(tools.map((tool) => [`usr/bin/${tool}`, { link: "busybox" }])),
  };
}

/** Each value is a file's content, `{script}`, `{link}`, `{hardLink}`, or `{mode}` for a folder. */
async function tarOf(entries) {
  const tar = pack();
  for (const [name, entry] of Object.entries(entries)) {
    const header = { name, mtime: new Date(0) };
    if (typeof entry === "string") tar.entry(header, entry);
    else if (entry.script) tar.entry({ ...header, mode: entry.mode ?? 0o755 }, entry.script);
    else if (entry.mode !== undefined) tar.entry({ ...header, type: "directory", mode: entry.mode });
    else tar.entry({ ...header, type: entry.link ? "symlink" : "link", linkname: entry.link ?? entry.hardLink });
  }
  tar.finalize();
  const chunks = [];
  for await (const chunk of tar) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** A real registry on loopback, which ends with the test. With `locked` it needs the login in `authFile`. */
export async function registryForTest({ locked = false } = {}) {
  const [folder, host] = [scratchFolder(), `127.0.0.1:${await freePort()}`];
  const [settings, htpasswd, authFile] = ["config.yml", "htpasswd", "auth.json"].map((name) => join(folder, name));
  writeFileSync(htpasswd, HTPASSWD);
  writeFileSync(authFile, JSON.stringify({ auths: { [host]: { auth: LOGIN } } }));
  const auth = locked ? { htpasswd: { realm: "test", path: htpasswd } } : undefined;
  const storage = { filesystem: { rootdirectory: folder } };
  writeFileSync(settings, JSON.stringify({ version: "0.1", storage, http: { addr: host }, auth }));
  const server = spawn(findProgram("docker-registry"), ["serve", settings], { stdio: "ignore" });
  const exited = once(server, "exit");
  const stop = async () => {
    server.kill("SIGKILL");
    await exited;
  };
  onTestFinished(stop);

  const call = async (address, method, body, type = "application/octet-stream") => {
    const headers = { authorization: `Basic ${LOGIN}`, "content-type": type };
    const response = await fetch(new URL(address, `http://${host}/v2/`), { method, body, headers });
    if (!response.ok) throw new Error(`${method} ${address}: ${await response.text()}`);
    return response;
  };
  await expect.poll(() => call("", "GET")).toBeTruthy();
  const describe = (mediaType, bytes) => ({ mediaType, digest: sha256(bytes), size: bytes.length });
  const putBlob = async (name, mediaType, bytes) => {
    const { headers } = await call(`${name}/blobs/uploads/`, "POST");
    await call(`${headers.get("location")}&digest=${sha256(bytes)}`, "PUT", bytes);
    return describe(mediaType, bytes);
  };
  const putManifest = async (tagged, mediaType, content) => {
    const [name, tag = "latest"] = tagged.split(":");
    const bytes = Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType, ...content }));
    await call(`${name}/manifests/${tag}`, "PUT", bytes, mediaType);
    const descriptor = describe(mediaType, bytes);
    return { ...content, descriptor, tagged: `${host}/${tagged}`, pinned: `${host}/${name}@${descriptor.digest}` };
  };

  async function push(tagged, layers, { config, architecture = ARCHITECTURE, compression = "gzip" } = {}) {
    const [name] = tagged.split(":");
    const tars = await Promise.all(layers.map(tarOf));
    const compress = (input) =>
      compression === "gzip"
        ? gzipSync(input, { level: 1 })
        : execFileSync(findProgram("zstd"), { input, maxBuffer: 2 ** 26 });
    const platform = { os: "linux", architecture };
    const json = JSON.stringify({ ...platform, config, rootfs: { type: "layers", diff_ids: tars.map(sha256) } });
    const image = await putManifest(tagged, `${OCI}.manifest.v1+json`, {
      config: await putBlob(name, `${OCI}.config.v1+json`, Buffer.from(json)),
      layers: await Promise.all(tars.map((tar) => putBlob(name, `${OCI}.layer.v1.tar+${compression}`, compress(tar)))),
    });
    return { ...image, platform };
  }
  const pushIndex = (tagged, images) =>
    putManifest(tagged, `${OCI}.index.v1+json`, {
      manifests: images.map(({ descriptor, platform }) => ({ ...descriptor, platform })),
    });
  /** Where the registry keeps a blob, for a test to damage it. */
  const fileOf = ({ digest }) =>
    join(folder, "docker/registry/v2/blobs/sha256", digest.slice(7, 9), digest.slice(7), "data");
  return { host, authFile, push, pushIndex, fileOf, stop };
}
