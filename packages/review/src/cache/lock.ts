import { mkdirSync, statSync } from "node:fs";
import { rmdir, utimes } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf } from "@veto/core";

const RENEW_MS = 1000;
/** A lock that was not renewed for this long belongs to a process that died. */
const STALE_MS = 8000;
const MAX_POLL_MS = 100;

/**
 * Runs `work` while no other review, in any process, holds `path`. It only saves work: entries appear by one rename,
 * so two holders of a lock that was deleted or taken for stale would both build, and harm nothing.
 */
export async function withLock<Result>(
  path: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const ignore = (): void => {};
  for (let waitMs = 2; !take(path); waitMs = Math.min(1.5 * waitMs, MAX_POLL_MS)) {
    const renewedMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - renewedMs) > STALE_MS) await rmdir(path).catch(ignore);
    await sleep(waitMs, undefined, { signal });
  }
  const timer = setInterval(() => utimes(path, new Date(), new Date()).catch(ignore), RENEW_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await rmdir(path).catch(ignore);
  }
}

function take(path: string): boolean {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    mkdirSync(path);
    return true;
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw error;
  }
}
