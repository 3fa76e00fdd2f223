import { randomUUID } from "node:crypto";
import type { Objects } from "../driver.ts";
import { StoreError } from "../errors.ts";
import { TEMPORARY } from "../layout.ts";
import type { Bucket } from "./bucket.ts";

/** Some servers allow one write a second to a key. */
const LEAST_PAUSE_MS = 1100;
/** Each write is paid for, and a bucket with Object Lock keeps it. */
const USUAL_PAUSE_MS = 60_000;

/** Reads each time. It writes once a minute, and at most once a second after a request has failed. */
export function bucketProbe(bucket: Bucket, objects: Objects): () => Promise<void> {
  const path = `${TEMPORARY}/${randomUUID()}`;
  let write: { atMs: number; done: Promise<string> } | undefined;
  return async () => {
    bucket.refusedWrites.assertNone();
    const pauseMs = write && bucket.failedAtMs < write.atMs ? USUAL_PAUSE_MS : LEAST_PAUSE_MS;
    if (!write || performance.now() - write.atMs >= pauseMs) {
      const text = randomUUID();
      write = { atMs: performance.now(), done: objects.put(path, text).then(() => text) };
    }
    const written = await write.done;
    if ((await objects.get(path))?.toString() !== written)
      bucket.fail(new StoreError("it returned bytes that differ from those that were written"));
  };
}
