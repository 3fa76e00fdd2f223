import { setImmediate } from "node:timers/promises";

const TURN_MS = 5;

/** For a loop over a batch: awaiting what it returns lets timers run every few milliseconds, so that locks are renewed. */
export function takingTurns(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < TURN_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
