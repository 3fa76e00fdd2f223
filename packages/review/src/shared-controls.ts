import { digestSchema } from "@veto/core";
import { runFromBytes, runToBytes, type SharedControls } from "@veto/workspace";
import { Hint } from "./hint.ts";
import type { Progress } from "./progress.ts";

const KEPT_S = 600;
/** A shorter run is not worth a write to the store. */
const LEAST_MS = 1000;

/** Lets a green run on one worker be the control on another. */
export function sharedControlsOf(review: Progress): SharedControls | undefined {
  if (!review.caller.hints) return undefined;
  const pointer = (key: string): Hint<string> => new Hint(review, ["control", key], digestSchema);
  return {
    async get(key) {
      const digest = await pointer(key).get();
      const bytes = digest === undefined ? undefined : await review.blobs.get(digest);
      return bytes && runFromBytes(bytes);
    },
    async offer(key, run) {
      const bytes = run.durationMs >= LEAST_MS && runToBytes(run);
      if (bytes && !(await pointer(key).get())) await pointer(key).set(await review.blobs.put(bytes), KEPT_S);
    },
  };
}
