import type { Part } from "./service.ts";

export interface Repeating extends Part {
  /** Ends the pause or, during a run, skips the next one. */
  wake(): void;
}

/** Runs `duty` again and again, with a pause between the end of one run and the start of the next. */
export function repeat(pauseMs: number, duty: () => Promise<void>, onError: (error: unknown) => void): Repeating {
  let [isStopped, isWoken] = [false, false];
  let pause: NodeJS.Timeout | undefined;
  const run = async (): Promise<void> => {
    [pause, isWoken] = [undefined, false];
    await duty().catch(onError);
    if (!isStopped) pause = setTimeout(() => (running = run()), isWoken ? 0 : pauseMs);
  };
  let running = run();
  return {
    wake() {
      isWoken = true;
      if (!pause || isStopped) return;
      clearTimeout(pause);
      running = run();
    },
    async stop() {
      isStopped = true;
      clearTimeout(pause);
      await running;
    },
  };
}
