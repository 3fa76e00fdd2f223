import { digestSchema } from "@veto/core";
import { type Run, runFromBytes, runToBytes } from "@veto/workspace";
import { Hint } from "../hint.ts";
import type { Review } from "../options.ts";

const KEPT_S = 600;
/** A shorter run is not worth a write to the store. */
const LEAST_MS = 1000;

const pointer = (review: Review, key: string): Hint<string> => new Hint(review, ["control", key], digestSchema);

/** A green run that another worker has shared. */
export async function sharedControl(review: Review, key: string): Promise<Run | undefined> {
  const digest = await pointer(review, key).get();
  const bytes = digest === undefined ? undefined : await review.blobs.get(digest);
  return bytes && runFromBytes(bytes);
}

/** One that is there already is never replaced. */
export async function shareControl(review: Review, key: string, run: Run): Promise<void> {
  const bytes = review.caller.hints && run.durationMs >= LEAST_MS && runToBytes(run);
  if (!bytes || (await pointer(review, key).get())) return;
  await pointer(review, key).set(await review.blobs.put(bytes), KEPT_S);
}
