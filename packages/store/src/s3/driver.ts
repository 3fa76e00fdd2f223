import { randomUUID } from "node:crypto";
import { InputError } from "@veto/core";
import type { Driver, Objects, OpenOptions } from "../driver.ts";
import { StoreError } from "../errors.ts";
import { TEMPORARY } from "../layout.ts";
import { Bucket, statusOf } from "./bucket.ts";
import { objectEnvelopes } from "./envelopes.ts";
import { bucketObjects } from "./objects.ts";
import { bucketProbe } from "./probe.ts";

export async function openBucket(location: string, env: NodeJS.ProcessEnv, { readOnly }: OpenOptions): Promise<Driver> {
  const bucket = new Bucket(location, env);
  const objects = bucketObjects(bucket);
  const close = (): void => bucket.client.destroy();
  try {
    if (!readOnly && !(await honoursConditionalWrites(objects))) {
      throw new InputError(
        `the server of ${location} does not honour conditional writes (If-None-Match), so a review could get two manifests. Use a server or a version that does`,
      );
    }
  } catch (error) {
    close();
    throw error;
  }
  return { objects, envelopes: objectEnvelopes(objects), probe: bucketProbe(bucket, objects), close };
}

/** Many servers accept the condition and ignore it, so only a second write that fails and leaves no trace proves it. */
async function honoursConditionalWrites(objects: Objects): Promise<boolean> {
  const path = `${TEMPORARY}/${randomUUID()}`;
  try {
    await objects.create(path, "first");
    const replaced = await objects.create(path, "second");
    const stored = (await objects.get(path))?.toString();
    await objects.remove(path);
    return !replaced && stored === "first";
  } catch (error) {
    if (error instanceof StoreError && statusOf(error.cause) === 501) return false;
    throw error;
  }
}
