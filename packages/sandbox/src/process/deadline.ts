const TICK_MS = 250;
/** A tick that is later than this shows that the worker was stopped, and not merely busy. */
const LATE_MS = 1000;
const LEAST_PAUSE_MS = 2000;

/**
 * A command's time limit. While its worker is paused, nobody reads the command's output, so it blocks as soon as the
 * pipe is full. That time is given back to it, unless so much was lost that the run shows nothing.
 * `onEnd` is told the length of such a pause. Returns the function that cancels it.
 */
export function startDeadline(timeoutMs: number, onEnd: (pausedMs?: number) => void): () => void {
  const began = performance.now();
  let [last, pausedMs] = [began, 0];
  const tick = (): void => {
    const now = performance.now();
    if (now - last > TICK_MS + LATE_MS) pausedMs += now - last;
    last = now;
    const leftMs = timeoutMs + pausedMs - (now - began);
    const isSpoilt = now - began >= timeoutMs && pausedMs >= Math.max(LEAST_PAUSE_MS, timeoutMs / 2);
    if (isSpoilt) onEnd(pausedMs);
    else if (leftMs <= 0) onEnd();
    else timer = setTimeout(tick, Math.min(TICK_MS, leftMs));
  };
  let timer = setTimeout(tick, Math.min(TICK_MS, timeoutMs));
  return () => clearTimeout(timer);
}
