import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Command, Execution } from "../contract.ts";
import { attempt, unavailable } from "../fault.ts";
import { ceilingsOf, MB } from "../limits/ceilings.ts";
import { sandboxProcesses, sessionProcesses } from "../limits/census.ts";
import { type Cgroup, createCgroup } from "../limits/cgroup.ts";
import { prepareWatch, type Watch } from "../limits/watch.ts";
import { type Bubblewrap, bwrapArguments, type Placement } from "../view/bwrap-arguments.ts";
import type { HostView } from "../view/host-view.ts";
import { HOME } from "../view/layout.ts";
import { type Child, launch } from "./child.ts";
import { launcher } from "./launcher.ts";
import { Capture, Log } from "./output.ts";

/** A sandbox is up in milliseconds. One that takes this long is stuck, as on a dead network mount. */
const SETUP_MS = 60_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** How this worker runs commands. */
export interface Machine {
  bwrap: Bubblewrap | undefined;
  host: HostView;
  cgroup: string | undefined;
}

/** Called with the launcher's pid, when the sandbox stands and the command has yet to start. */
type OnReady = (pid: number) => void;
type Stop = { ending: Execution["ending"] } | { error: unknown };

export async function execute(machine: Machine, at: Placement, command: Command, onReady: OnReady): Promise<Execution> {
  const { limits, capture = {} } = command;
  const groupName = `${basename(dirname(at.privateFolders))}-${basename(at.privateFolders)}`;
  const cgroup = machine.cgroup ? createCgroup(machine.cgroup, groupName, limits) : undefined;
  const folders: [string, string] = [at.tree, at.privateFolders];
  const watch = await prepareWatch({ limits, folders, bwrap: machine.bwrap?.program, cgroup });
  const log = new Log(limits.log_mb * MB);
  const [stdout, stderr] = [capture.stdout, capture.stderr].map((size) =>
    size === undefined ? size : new Capture(size),
  );
  const run = new Run(command);
  const child = await launch({
    ...invocation(machine, at, command),
    onOutput: (chunk, stream) => {
      log.add(chunk);
      (stream === "stdout" ? stdout : stderr)?.add(chunk);
      run.heard(chunk, stream);
    },
  });
  try {
    const { stop, status, durationMs } = await run.see(child, watch, (pid) => {
      confine(pid, cgroup);
      onReady(pid);
      return machine.bwrap ? sandboxProcesses(pid) : sessionProcesses(pid);
    });
    command.signal?.throwIfAborted();
    if (stop && "error" in stop) throw stop.error;
    if (durationMs === undefined)
      throw unavailable(`the sandbox did not start: ${String(log.result()).trim() || status}`);
    const ending = (await watch.afterwards().catch((error) => keepLimit(stop, error))) ?? stop?.ending ?? "exited";
    if (ending === "exited" && typeof status === "string") {
      throw unavailable(`the sandbox was ended from outside (${status}); the host may be short of memory`);
    }
    const exitCode = ending === "exited" ? Number(status) : null;
    return { ending, exitCode, log: log.result(), stdout: stdout?.result(), stderr: stderr?.result(), durationMs };
  } finally {
    await cgroup?.remove();
  }
}

/** A command that passed its own disk limit is to blame even if it filled the host's disk by that. */
function keepLimit(stop: { ending: Execution["ending"] } | undefined, error: unknown): "disk" {
  if (stop?.ending !== "disk") throw error;
  return "disk";
}

function invocation(
  { bwrap, host, cgroup }: Machine,
  at: Placement,
  command: Command,
): Omit<Parameters<typeof launch>[0], "onOutput"> {
  const own = bwrap
    ? { HOME, TMPDIR: "/tmp" }
    : { HOME: join(at.privateFolders, "home"), TMPDIR: join(at.privateFolders, "tmp") };
  return {
    wrapper: bwrap && [bwrap.program, ...bwrapArguments(bwrap, host, at)],
    launcher: launcher(command, ceilingsOf(command.limits, cgroup !== undefined), bwrap !== undefined),
    env: { ...own, ...(at.network ? host.online : host.offline).variables },
    cwd: bwrap ? "/" : at.tree,
    folder: at.privateFolders,
  };
}

function confine(pid: number, cgroup: Cgroup | undefined): void {
  cgroup?.admit(pid);
  // If the host runs out of memory, the kernel should take the command and not the worker or Redis.
  attempt(() => writeFileSync(`/proc/${pid}/oom_score_adj`, "1000"));
}

/** Ends a command for the first reason that comes up. */
class Run {
  readonly #command: Command;
  #child: Child | undefined;
  #stop: Stop | undefined;
  #stall: NodeJS.Timeout | undefined;

  constructor(command: Command) {
    this.#command = command;
  }

  heard(chunk: Buffer, stream: "stdout" | "stderr"): void {
    this.#stall?.refresh();
    try {
      this.#command.onOutput?.(chunk, stream);
    } catch (error) {
      this.#end({ error });
    }
  }

  async see(
    child: Child,
    watch: Watch,
    admit: (pid: number) => () => string[],
  ): Promise<{ stop: Stop | undefined; status: number | string; durationMs: number | undefined }> {
    const { signal, timeoutMs, stallMs } = this.#command;
    const over = new AbortController();
    const abort = (): void => this.#end({ error: signal?.reason });
    this.#child = child;
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    let deadline = this.#after(SETUP_MS, { error: unavailable(`the sandbox did not start in ${SETUP_MS / 1000} s`) });
    let began: number | undefined;
    try {
      const pid = await child.ready;
      if (pid === undefined) child.kill();
      else if (!this.#stop) {
        watch.during(admit(pid), over.signal).then(
          (ending) => ending && this.#end({ ending }),
          (error) => this.#end({ error }),
        );
        clearTimeout(deadline);
        deadline = this.#after(timeoutMs, { ending: "timeout" });
        if (stallMs !== undefined) this.#stall = this.#after(stallMs, { ending: "stalled" });
        began = performance.now();
        child.start();
      }
    } catch (error) {
      this.#end({ error });
    }
    const status = await child.ended;
    over.abort();
    clearTimeout(deadline);
    clearTimeout(this.#stall);
    signal?.removeEventListener("abort", abort);
    return { stop: this.#stop, status, durationMs: began && Math.round(performance.now() - began) };
  }

  #after(ms: number, stop: Stop): NodeJS.Timeout {
    return setTimeout(() => this.#end(stop), Math.min(ms, MAX_TIMER_MS));
  }

  #end(stop: Stop): void {
    this.#stop ??= stop;
    this.#child?.kill();
  }
}
