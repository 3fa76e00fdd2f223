import { setTimeout as sleep } from "node:timers/promises";
import type { Part } from "./service.ts";

/** Runs `duty` again and again, with a pause between the end of one run and the start of the next. */
export function repeat(pauseMs: number, duty: () => Promise<void>, onError: (error: unknown) => void): Part {
  const stopped = new AbortController();
  const loop = (async () => {
    while (!stopped.signal.aborted) {
      await duty().catch(onError);
      await sleep(pauseMs, undefined, { signal: stopped.signal }).catch(() => undefined);
    }
  })();
  return {
    async stop() {
      stopped.abort();
      await loop;
    },
  };
}
