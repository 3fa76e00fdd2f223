import type { Command, Execution } from "../contract.ts";
import { unavailable } from "../fault.ts";
import type { Processes } from "../limits/usage.ts";
import type { Watch } from "../limits/watch.ts";
import type { Child } from "./child.ts";
import { startDeadline } from "./deadline.ts";

/** A sandbox is up in milliseconds. One that takes this long is stuck, as on a dead network mount. */
const SETUP_MS = 60_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

type Ending = Execution["ending"];
type Stop = { ending: Ending; pausedMs?: number | undefined } | { error: unknown };

export interface Result {
  ending: Ending;
  /** The command's exit code, or how the launcher died without giving one. */
  status: number | string;
  /** Nothing if the command never started. */
  durationMs: number | undefined;
}

/** Starts a command once its sandbox is ready, and ends it for the first reason that comes up. */
export class Supervisor {
  readonly #command: Command;
  #child: Child | undefined;
  #stop: Stop | undefined;
  #cancelDeadline = (): void => {};
  #stall: NodeJS.Timeout | undefined;
  #chunks = 0;

  constructor(command: Command) {
    this.#command = command;
  }

  onOutput(chunk: Buffer, stream: "stdout" | "stderr"): void {
    this.#chunks++;
    this.#stall?.refresh();
    try {
      this.#command.onOutput?.(chunk, stream);
    } catch (error) {
      this.#end({ error });
    }
  }

  /** `admit` is called with the launcher's pid before the command starts. Returns only when no process is left. */
  async run(child: Child, watch: Watch, admit: (pid: number) => Processes): Promise<Result> {
    const { signal } = this.#command;
    const over = new AbortController();
    const abort = (): void => this.#end({ error: signal?.reason });
    this.#child = child;
    signal?.addEventListener("abort", abort, { signal: over.signal });
    if (signal?.aborted) abort();
    const stuck = (): void => this.#end({ error: unavailable(`the sandbox did not start in ${SETUP_MS / 1000} s`) });
    this.#cancelDeadline = startDeadline(SETUP_MS, stuck);

    let began: number | undefined;
    try {
      const pid = await child.ready;
      if (pid === undefined) child.kill();
      else if (!this.#stop) began = this.#start(child, watch.during(admit(pid), over.signal));
    } catch (error) {
      this.#end({ error });
    }
    const status = await child.ended;
    over.abort();
    this.#cancelDeadline();
    clearTimeout(this.#stall);
    signal?.throwIfAborted();
    return { ending: this.#endingOf(status), status, durationMs: began && Math.round(performance.now() - began) };
  }

  #start(child: Child, excess: Promise<Ending | undefined>): number {
    const { timeoutMs, stallMs } = this.#command;
    excess.then(
      (ending) => ending && this.#end({ ending }),
      (error) => this.#end({ error }),
    );
    this.#cancelDeadline();
    this.#cancelDeadline = startDeadline(timeoutMs, (pausedMs) => this.#end({ ending: "timeout", pausedMs }));
    if (stallMs !== undefined) this.#stall = setTimeout(() => this.#checkStall(), Math.min(stallMs, MAX_TIMER_MS));
    child.start();
    return performance.now();
  }

  /** A worker that was busy comes to its timers before it reads the output that has arrived meanwhile. */
  #checkStall(): void {
    const chunks = this.#chunks;
    setImmediate(() => chunks === this.#chunks && this.#end({ ending: "stalled" }));
  }

  #end(stop: Stop): void {
    this.#stop ??= stop;
    this.#child?.kill();
  }

  #endingOf(status: number | string): Ending {
    const stop: Stop = this.#stop ?? { ending: "exited" };
    if ("error" in stop) throw stop.error;
    // A command that ended by itself was not too slow, however late the worker came to look.
    const wasClock = stop.ending === "timeout" || stop.ending === "stalled";
    if (wasClock && typeof status === "number") return "exited";
    if (stop.pausedMs === undefined) return stop.ending;
    throw unavailable(`the worker was paused for ${Math.round(stop.pausedMs / 1000)} s of the command's time`);
  }
}
