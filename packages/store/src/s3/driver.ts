import { randomUUID } from "node:crypto";
import { InputError } from "@veto/core";
import { StoreError } from "../contract.ts";
import type { Driver, Objects } from "../driver.ts";
import { TEMPORARY } from "../layout.ts";
import { Bucket, statusOf } from "./bucket.ts";
import { objectEnvelopes } from "./envelopes.ts";
import { bucketObjects } from "./objects.ts";

const RACING_WRITES = 4;

export async function openBucket(location: string, env: NodeJS.ProcessEnv): Promise<Driver> {
  const bucket = new Bucket(location, env);
  const objects = bucketObjects(bucket);
  const close = (): void => bucket.client.destroy();
  try {
    if (!(await honoursConditionalWrites(objects))) {
      throw new InputError(
        `the server of ${location} does not honour conditional writes (If-None-Match), so a review could get two manifests. Use a server or a version that does`,
      );
    }
  } catch (error) {
    close();
    throw error;
  }
  const probePath = `${TEMPORARY}/${randomUUID()}`;
  return {
    objects,
    envelopes: objectEnvelopes(objects),
    async probe() {
      const written = randomUUID();
      await objects.put(probePath, written);
      if ((await objects.get(probePath))?.toString() === written) return;
      throw new StoreError(`the store at ${location} gave back other bytes than were written`);
    },
    close,
  };
}

/** Some servers ignore the condition, and some test it apart from the write: so a few writes race, and one comes late. */
async function honoursConditionalWrites(objects: Objects): Promise<boolean> {
  const path = `${TEMPORARY}/${randomUUID()}`;
  try {
    const racers = Array.from({ length: RACING_WRITES }, (_, index) => String(index));
    const won = await Promise.all(racers.map((content) => objects.create(path, content)));
    const winners = racers.filter((_, index) => won[index]);
    if (await objects.create(path, "late")) winners.push("late");
    const stored = (await objects.get(path))?.toString();
    await objects.remove(path);
    // A write whose answer was lost is sent again, and then loses to itself.
    if (winners.length === 0 && stored !== undefined) return racers.includes(stored);
    return winners.length === 1 && winners[0] === stored;
  } catch (error) {
    if (error instanceof StoreError && statusOf(error.cause) === 501) return false;
    throw error;
  }
}
