import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../index.ts";

const error = (code) => `<Error><Code>${code}</Code></Error>`;

/** A bucket in memory that, like one with Object Lock, takes no write without a checksum. `refuse` may answer first. */
async function strictBucket() {
  const objects = new Map();
  const bucket = { writes: [], refuse: (_body) => undefined };
  const answer = ({ method, url, headers }, body) => {
    const [path] = url.split("?");
    if (method === "GET") return objects.has(path) ? [200, objects.get(path)] : [404, error("NoSuchKey")];
    if (method !== "PUT") return [204];
    bucket.writes.push(path);
    if (headers["content-md5"] !== createHash("md5").update(body).digest("base64"))
      return [400, error("InvalidRequest")];
    if (headers["if-none-match"] && objects.has(path)) return [412];
    return bucket.refuse(body) ?? (objects.set(path, body) && [200]);
  };
  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, await buffer(request));
    response.writeHead(status).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const AWS_ENDPOINT_URL = `http://127.0.0.1:${server.address().port}`;
  const store = await openStore("s3://bucket", {
    AWS_ENDPOINT_URL,
    AWS_ACCESS_KEY_ID: "a",
    AWS_SECRET_ACCESS_KEY: "b",
  });
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => {
    vi.useRealTimers();
    store.close();
    server.close().closeAllConnections();
  });
  bucket.writes.length = 0;
  /** Whether each of so many probes, a quarter of a second apart, passed. */
  const probes = async (count) => {
    const passed = [];
    while (passed.length < count) {
      passed.push(
        await store.probe().then(
          () => true,
          () => false,
        ),
      );
      vi.advanceTimersByTime(250);
    }
    return passed;
  };
  return { bucket, store, probes };
}

test("a healthy bucket is written to once a minute, however often it is probed", async () => {
  const { bucket, probes } = await strictBucket();
  expect(await probes(8)).not.toContain(false);
  vi.advanceTimersByTime(60_000);
  await probes(8);
  expect(bucket.writes).toHaveLength(2);
});

test("once a write is refused, probes fail and write at most once a second, until writes work again", async () => {
  const { bucket, store, probes } = await strictBucket();
  await probes(8);
  bucket.refuse = () => [403, error("AccessDenied")];
  await expect(store.records("tokens").put("a", 1)).rejects.toThrow("AccessDenied");
  bucket.writes.length = 0;
  expect([await probes(10), bucket.writes.length]).toEqual([Array(10).fill(false), 2]);
  bucket.refuse = () => undefined;
  expect((await probes(6)).at(-1)).toBe(true);
});

test("a bucket with room for a probe but not for a log is down", async () => {
  const { bucket, store, probes } = await strictBucket();
  bucket.refuse = (body) => (body.length > 1000 ? [400, error("XMinioAdminBucketQuotaExceeded")] : undefined);
  await expect(store.tenant("default").blobs.put(Buffer.alloc(2000))).rejects.toThrow("Quota");
  expect(await probes(9)).toEqual([...Array(8).fill(false), true]);
});

test("a write that comes too soon after another to the same key is sent again", async () => {
  const { bucket, store } = await strictBucket();
  bucket.refuse = () => (bucket.writes.length <= 2 ? [429, error("TooManyRequests")] : undefined);
  await store.records("tokens").put("a", 1);
  expect(await store.records("tokens").get("a")).toBe(1);
});
