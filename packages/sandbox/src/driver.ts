import { existsSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { resolve } from "node:path";
import { findProgram } from "@veto/installation";
import type { SandboxDriver, SandboxOptions } from "./contract.ts";
import { asFault } from "./fault.ts";
import { openLayeredSandbox } from "./layered-sandbox.ts";
import { delegatedCgroup } from "./limits/cgroup.ts";
import { probe } from "./probe.ts";
import type { Machine } from "./process/execute.ts";
import { openLoopback } from "./process/loopback.ts";
import { createTracer } from "./reads/strace.ts";
import { sweep } from "./scratch.ts";
import { fingerprint } from "./view/fingerprint.ts";
import { inspectHost } from "./view/host-view.ts";

/** How long a worker may take to notice an upgraded program or a dead neighbour. */
const REFRESH_MS = 60_000;

/** Throws a `sandbox_unavailable` Fault, with the cause and its fix, unless a probe command runs. */
export function openSandbox(options: SandboxOptions): Promise<SandboxDriver> {
  return asFault("start the sandbox", async () => {
    const scratch = resolve(options.scratch);
    const host = inspectHost(options);
    const cgroup = delegatedCgroup(options.env);
    const sweepAll = everyMinute(async () => {
      await sweep(scratch);
      if (cgroup) await sweep(cgroup, rmdir);
    });
    await sweepAll();
    const nsenter = findProgram("nsenter", options.env);
    const bwrap = options.unsafe ? undefined : await probe({ ...options, scratch }, { host, cgroup, nsenter });
    const machine = { host, cgroup, nsenter, bwrap, tracer: bwrap && createTracer(bwrap.program, options.env) };
    const kind = bwrap ? "bubblewrap" : "none";
    const overlays = bwrap?.overlays ?? false;
    // A layer that was kept with overlays marks removed files in another way than one that was kept without.
    const toolchain = everyMinute(() => fingerprint(host.programFolders, [kind, overlays, host.offline, host.mirrors]));
    return {
      kind,
      overlays,
      enforcement: enforcementOn(machine),
      get toolchain() {
        return toolchain();
      },
      open: (tree) => {
        void sweepAll();
        return openLayeredSandbox(machine, scratch, tree);
      },
      openLoopback: () => asFault("make a network", () => openLoopback(bwrap, nsenter)),
    };
  });
}

function everyMinute<T>(compute: () => T): () => T {
  let last: { value: T; at: number } | undefined;
  return () => {
    if (!last || Date.now() - last.at > REFRESH_MS) last = { value: compute(), at: Date.now() };
    return last.value;
  };
}

function enforcementOn({ bwrap, cgroup }: Machine): Record<string, string> {
  const canWatch = existsSync("/proc/self/status");
  const hasTaskRlimit = bwrap !== undefined && process.getuid?.() !== 0;
  const by = (...means: (string | false | undefined)[]): string => means.filter(Boolean).join("+") || "none";
  return {
    time: "timer",
    memory: by(canWatch && "watch", cgroup ? "cgroup" : canWatch && "rlimit"),
    processes: by(canWatch && "watch", cgroup ? "cgroup" : hasTaskRlimit && "rlimit"),
    disk: "watch+rlimit",
    log: "cut",
  };
}
