import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Command, Execution } from "../contract.ts";
import { unavailable } from "../fault.ts";
import { orUndefined } from "../if-present.ts";
import { createCgroup } from "../limits/cgroup.ts";
import { hardLimitsOf, MB } from "../limits/hard-limits.ts";
import { oomKills, sandboxProcesses, sessionProcesses } from "../limits/usage.ts";
import { prepareWatch, type Watch } from "../limits/watch.ts";
import type { Tracer } from "../reads/strace.ts";
import { carrySecrets, maskOutput } from "../secrets/command.ts";
import { mountOverlay } from "../tree/mount-overlay.ts";
import { type Bubblewrap, bwrapArguments, type Placement } from "../view/bwrap-arguments.ts";
import type { HostView } from "../view/host-view.ts";
import { HOME } from "../view/layout.ts";
import { type Invocation, launch } from "./child.ts";
import { launcher } from "./launcher.ts";
import { Capture, Log } from "./output.ts";
import { startReaper } from "./reaper.ts";
import { type Result, Supervisor } from "./supervisor.ts";

/** How this worker runs commands. */
export interface Machine {
  bwrap: Bubblewrap | undefined;
  host: HostView;
  cgroup: string | undefined;
  nsenter: string | undefined;
  tracer?: Tracer | undefined;
}

/** `onReady` is given the launcher's pid, when the sandbox is ready and the command has yet to start. */
export async function execute(
  machine: Machine,
  at: Placement,
  command: Command,
  onReady: (pid: number) => void,
): Promise<Execution> {
  const { limits, capture = {} } = command;
  // Named after the sandbox, so that the sweep can tell whose it is.
  const groupName = `${basename(dirname(at.privateFolders))}-${basename(at.privateFolders)}`;
  const cgroup = machine.cgroup ? createCgroup(machine.cgroup, groupName, limits) : undefined;
  const folders: [string, string] = [at.tree, at.privateFolders];
  // Root can measure any folder, but not from a user namespace that lacks the other user.
  const bwrap = machine.bwrap?.otherUser === undefined ? machine.bwrap?.program : undefined;
  const watch = await prepareWatch({ limits, folders, bwrap, cgroup });
  const log = new Log(limits.log_mb * MB);
  const captureOf = (bytes?: number) => (bytes === undefined ? undefined : new Capture(bytes));
  const captures = { stdout: captureOf(capture.stdout), stderr: captureOf(capture.stderr) };
  const supervisor = new Supervisor(command);
  const killsBefore = oomKills();

  const masked = maskOutput(command, (chunk, stream) => {
    log.add(chunk);
    captures[stream]?.add(chunk);
    supervisor.onOutput(chunk, stream);
  });
  const child = await launch(invocation(machine, at, command), masked.add);
  let reap = (): void => {};
  try {
    const result = await supervisor.run(child, watch, (pid) => {
      if (machine.bwrap?.otherUser !== undefined) reap = startReaper(pid);
      cgroup?.admit(pid);
      // If the host runs out of memory, the kernel should take the command and not the worker or Redis.
      orUndefined(() => writeFileSync(`/proc/${pid}/oom_score_adj`, "1000"));
      onReady(pid);
      return machine.bwrap ? sandboxProcesses(pid) : sessionProcesses(pid);
    });
    masked.end();
    const output = { log: log.result(), stdout: captures.stdout?.result(), stderr: captures.stderr?.result() };
    return { ...(await conclude(result, watch, output.log, killsBefore)), ...output };
  } finally {
    reap();
    await cgroup?.remove();
  }
}

function invocation({ bwrap, host, cgroup }: Machine, at: Placement, command: Command): Invocation {
  const own = bwrap
    ? { HOME, TMPDIR: "/tmp" }
    : { HOME: join(at.privateFolders, "home"), TMPDIR: join(at.privateFolders, "tmp") };
  const { run, variables } = carrySecrets(command);
  const hardLimits = hardLimitsOf(command.limits, cgroup !== undefined);
  // The other user's commands share one count, so each could use up the others' processes.
  if (bwrap?.otherUser !== undefined) hardLimits.tasks = undefined;
  return {
    seccomp: bwrap?.seccomp,
    userns: bwrap?.otherUser,
    wrapper: bwrap && [...(command.loopback?.enter ?? []), ...wrapper(bwrap, host, at)],
    launcher: launcher({ ...command, run }, hardLimits, bwrap !== undefined),
    env: { ...own, ...at.view.variables, ...variables },
    cwd: bwrap ? "/" : at.tree,
    folder: at.privateFolders,
  };
}

function wrapper(bwrap: Bubblewrap, host: HostView, at: Placement): string[] {
  if (!bwrap.mounter || !at.overlay) return [...(at.tracer ?? []), bwrap.program, ...bwrapArguments(bwrap, host, at)];
  const { layers, work } = at.overlay;
  const isRoot = bwrap.otherUser !== undefined;
  const { enter, merged } = mountOverlay(bwrap.mounter, { layers, work, upper: at.tree }, at.privateFolders, isRoot);
  return [...enter, ...wrapper(bwrap, host, { ...at, tree: merged, overlay: undefined })];
}

/** Throws for each end that is the host's doing, so that none of them is charged to the command. */
async function conclude(
  { ending, status, durationMs }: Result,
  watch: Watch,
  log: Buffer,
  killsBefore: number,
): Promise<Pick<Execution, "ending" | "exitCode" | "durationMs">> {
  if (durationMs === undefined) throw unavailable(`the sandbox did not start: ${String(log).trim() || status}`);
  const limit = ending === "disk" ? ending : ((await watch.afterwards()) ?? ending);
  if (limit !== "exited") return { ending: limit, exitCode: null, durationMs };
  if (status !== 0 && oomKills() > killsBefore) {
    throw unavailable("the host ran out of memory while the command ran; run fewer at once, or lower limits.memory_mb");
  }
  if (typeof status === "string") throw unavailable(`the sandbox was ended from outside (${status})`);
  return { ending: "exited", exitCode: status, durationMs };
}
