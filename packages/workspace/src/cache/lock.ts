import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf } from "@veto/core";
import { lock } from "proper-lockfile";

const MAX_POLL_MS = 100;
const ignore = (): void => {};

/**
 * Runs `work` while no other review, in any process, holds `path`. It only saves work: entries appear by one rename,
 * so two holders of a lock that was deleted or taken for stale would both build, and harm nothing.
 */
export async function withLock<Result>(
  path: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const options = { lockfilePath: path, realpath: false, stale: 8000, update: 1000, onCompromised: ignore };
  for (let waitMs = 2; ; waitMs = Math.min(1.5 * waitMs, MAX_POLL_MS)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const release = await lock(path, options).catch((error: unknown) => {
      if (errnoOf(error) !== "ELOCKED") throw error;
    });
    if (release) return work().finally(() => release().catch(ignore));
    await sleep(waitMs, undefined, { signal });
  }
}
