import type { Part } from "./service.ts";

/** Runs `duty` again and again, with a pause between the end of one run and the start of the next. */
export function repeat(pauseMs: number, duty: () => Promise<void>, onError: (error: unknown) => void): Part {
  let isStopped = false;
  let pause: NodeJS.Timeout | undefined;
  const run = async (): Promise<void> => {
    await duty().catch(onError);
    if (!isStopped) pause = setTimeout(() => (running = run()), pauseMs);
  };
  let running = run();
  return {
    async stop() {
      isStopped = true;
      clearTimeout(pause);
      await running;
    },
  };
}
