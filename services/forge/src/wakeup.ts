/** Lets a loop sleep until there is work. Waking it while it is awake cuts its next sleep short. */
export class Wakeup {
  #isPending = false;
  #resolve: (() => void) | undefined;

  wake(): void {
    this.#isPending = true;
    this.#resolve?.();
  }

  async sleep(longestMs: number): Promise<void> {
    if (!this.#isPending) {
      const timer = setTimeout(() => this.wake(), longestMs);
      await new Promise<void>((resolve) => {
        this.#resolve = resolve;
      });
      clearTimeout(timer);
    }
    this.#isPending = false;
  }
}

/** Runs `duty` now, after each `wake` and at least every `pauseMs`, until it is stopped. */
export function repeatOnWakeup(pauseMs: number, duty: () => Promise<void>, onError: (error: unknown) => void) {
  const wakeup = new Wakeup();
  let isStopped = false;
  const loop = (async () => {
    while (!isStopped) {
      await duty().catch(onError);
      await wakeup.sleep(pauseMs);
    }
  })();
  return {
    wake: (): void => wakeup.wake(),
    async stop(): Promise<void> {
      isStopped = true;
      wakeup.wake();
      await loop;
    },
  };
}
