import { setTimeout } from "node:timers/promises";
import type { Limits } from "@veto/core";
import type { Cgroup } from "./cgroup.ts";
import { diskFull, roomAt, usedBytes } from "./disk.ts";
import { MB } from "./hard-limits.ts";
import { exceededBy, type Processes, unlinkedBytes } from "./usage.ts";

const TICK_MS = 50;
const WALK_EVERY_MS = 1000;
/** A check rests this many times as long as it took, so that watching a large command stays cheap. */
const REST = 10;

export type Excess = "memory" | "processes" | "disk";

export interface Watched {
  limits: Limits;
  /** All that the command can write to. */
  folders: [string, ...string[]];
  bwrap: string | undefined;
  cgroup: Cgroup | undefined;
}

export interface Watch {
  /** Resolves when a limit is exceeded, or with nothing on `stop`. Throws if the host's disk fills up. */
  during(processes: Processes, stop: AbortSignal): Promise<Excess | undefined>;
  /** Catches what a quick command did between two looks. */
  afterwards(): Promise<Excess | undefined>;
}

export async function prepareWatch({ limits, folders, bwrap, cgroup }: Watched): Promise<Watch> {
  const [disk] = folders;
  if (roomAt(disk).isFull) throw diskFull(disk);
  const allowed = (await usedBytes(folders, bwrap)) + limits.disk_mb * MB;

  /** What the command may still write. */
  const allowance = async (processes: string[]): Promise<number> => {
    const { isFull } = roomAt(disk);
    const left = allowed - unlinkedBytes(processes) - (await usedBytes(folders, bwrap));
    if (isFull && left >= 0) throw diskFull(disk);
    return left;
  };

  const watchProcesses = async (processes: Processes, stop: AbortSignal): Promise<Excess | undefined> => {
    for (let pauseMs = TICK_MS; await pause(pauseMs, stop); ) {
      const began = performance.now();
      const excess = cgroup?.exceeded() ?? exceededBy(processes(), limits);
      if (excess) return excess;
      pauseMs = Math.min(Math.max(TICK_MS, REST * (performance.now() - began)), REST * TICK_MS);
    }
    return undefined;
  };

  // Asking for the disk's free space is cheap, but others write there too. So it only tells when to count early.
  const watchDisk = async (processes: Processes, stop: AbortSignal): Promise<Excess | undefined> => {
    let floorBytes = roomAt(disk).freeBytes - limits.disk_mb * MB;
    let due = performance.now() + WALK_EVERY_MS;
    while (await pause(TICK_MS, stop)) {
      const { freeBytes, isFull } = roomAt(disk);
      const began = performance.now();
      if (!isFull && freeBytes >= floorBytes && began < due) continue;
      const left = await allowance(processes());
      if (left < 0) return "disk";
      floorBytes = freeBytes - left;
      due = performance.now() + Math.max(WALK_EVERY_MS, REST * (performance.now() - began));
    }
    return undefined;
  };

  return {
    during: (processes, stop) => Promise.race([watchProcesses(processes, stop), watchDisk(processes, stop)]),
    afterwards: async () => cgroup?.exceeded() ?? ((await allowance([])) < 0 ? "disk" : undefined),
  };
}

function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return setTimeout(ms, true, { signal }).catch(() => false);
}
