// What a command's processes hold, read from /proc.
import { readdirSync, readlinkSync, statSync } from "node:fs";
import type { Limits } from "@veto/core";
import { namesIn, orUndefined, textOf } from "../if-present.ts";
import { MB, threadLimit } from "./hard-limits.ts";

/** The /proc folders of a command's processes, without its launcher. */
export type Processes = () => string[];

function pidsIn(proc: string): string[] {
  return namesIn(proc).filter((name) => /^\d+$/.test(name));
}

/** A sandbox's own /proc lists its processes and no others, however they detach themselves. */
export function sandboxProcesses(launcher: number): Processes {
  const proc = `/proc/${launcher}/root/proc`;
  // A sandbox that cannot be watched must not start.
  readdirSync(proc);
  return () => pidsIn(proc).flatMap((pid) => (pid === "1" ? [] : `${proc}/${pid}`));
}

export function sessionProcesses(launcher: number): Processes {
  const sessionOf = (pid: string): number => Number(/.*\) \S+ \d+ \d+ (\d+)/s.exec(textOf(`/proc/${pid}/stat`))?.[1]);
  return () =>
    pidsIn("/proc").flatMap((pid) => (+pid !== launcher && sessionOf(pid) === launcher ? `/proc/${pid}` : []));
}

function sum(text: string, fields: RegExp): number {
  return [...text.matchAll(fields)].reduce((total, match) => total + Number(match[1]), 0);
}

export function exceededBy(processes: string[], limits: Limits): "processes" | "memory" | undefined {
  if (processes.length > limits.processes) return "processes";
  const limitKb = (limits.memory_mb * MB) / 1024;
  let threads = 0;
  const resident = processes.map((path) => {
    const status = textOf(`${path}/status`);
    threads += sum(status, /^Threads:\s+(\d+)/gm);
    return { path, kb: sum(status, /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm) };
  });
  if (threads > threadLimit(limits)) return "processes";
  if (resident.reduce((total, { kb }) => total + kb, 0) <= limitKb) return undefined;
  // Forked processes share pages. Counting each page once is slow, so it only confirms.
  const shares = resident.map(({ path, kb }) => {
    const rollup = textOf(`${path}/smaps_rollup`);
    if (rollup.includes("Pss_Anon")) return sum(rollup, /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm);
    return textOf(`${path}/status`).includes("RssAnon") ? kb : 0;
  });
  return shares.reduce((total, kb) => total + kb, 0) > limitKb ? "memory" : undefined;
}

/** Files that are open but have no name, which no walk of a folder finds. */
export function unlinkedBytes(processes: string[]): number {
  const sizes = new Map<string, number>();
  for (const path of processes) {
    for (const fd of namesIn(`${path}/fd`)) {
      if (!orUndefined(() => readlinkSync(`${path}/fd/${fd}`))?.endsWith(" (deleted)")) continue;
      const status = orUndefined(() => statSync(`${path}/fd/${fd}`));
      if (status?.isFile() && status.nlink === 0) sizes.set(`${status.dev} ${status.ino}`, status.blocks * 512);
    }
  }
  return [...sizes.values()].reduce((total, bytes) => total + bytes, 0);
}

/** How many processes the kernel has killed for lack of memory since it booted. */
export const oomKills = (): number => sum(textOf("/proc/vmstat"), /^oom_kill (\d+)$/gm);
