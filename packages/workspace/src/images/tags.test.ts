import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { parseImage, sha256 } from "@veto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { Tags } from "./tags.ts";

test("a tag is resolved with no pull, and keeps its meaning while the registry rations but not once it is gone", async () => {
  const registry = { status: 200, digest: sha256("one"), requests: [] };
  // It answers as Docker Hub does: only to a token, which it gives for a login.
  const server = createServer(({ method, url, headers: { authorization, host } }, response) => {
    if (url.startsWith("/token")) return response.end(JSON.stringify({ token: `for-${authorization?.slice(6)}` }));
    if (!authorization?.startsWith("Bearer for-")) {
      return response.writeHead(401, { "www-authenticate": `Bearer realm="http://${host}/token",service="hub"` }).end();
    }
    registry.requests.push(`${method} ${url} ${authorization}`);
    response.writeHead(registry.status, { "docker-content-digest": registry.digest, "retry-after": "0" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const folder = scratchFolder();
  writeFiles(folder, { "auth.json": JSON.stringify({ auths: { [host]: { auth: btoa("ci:sesame") } } }) });
  const puller = { env: { ...process.env, REGISTRY_AUTH_FILE: join(folder, "auth.json") } };
  const tags = new Tags();
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const resolveAfter = (seconds, changes) => {
    vi.setSystemTime(Date.now() + seconds * 1000);
    Object.assign(registry, changes);
    return tags.resolve(parseImage(`${host}/team/ci:1`), puller);
  };

  expect(await resolveAfter(0)).toBe(sha256("one"));
  expect(await resolveAfter(30, { digest: sha256("two") })).toBe(sha256("one"));
  expect(await resolveAfter(31)).toBe(sha256("two"));
  expect(registry.requests).toEqual(Array(2).fill(`HEAD /v2/team/ci/manifests/1 Bearer for-${btoa("ci:sesame")}`));
  expect(await resolveAfter(61, { status: 429 })).toBe(sha256("two"));
  await expect(resolveAfter(61, { status: 404 })).rejects.toThrow("skopeo");
});
