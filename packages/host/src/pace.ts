import { setImmediate } from "node:timers/promises";

const SLICE_MS = 50;

/** Awaited between the steps of a long loop, it lets timers and sockets have a turn, so that locks get renewed. */
export function createPacer(): () => Promise<void> {
  let sliceStartedAt = performance.now();
  return async () => {
    if (performance.now() - sliceStartedAt < SLICE_MS) return;
    await setImmediate();
    sliceStartedAt = performance.now();
  };
}
