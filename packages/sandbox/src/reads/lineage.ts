// Finds out which thread started which. A call that starts one returns its id in the sandbox, while the trace names it
// by its id on the host, and strace's own translation searches all of /proc each time. But both ids are given out in
// rising order, and a thread of glibc first names an address that its start named too.
import { readFileSync } from "node:fs";
import { forEachCall } from "./calls.ts";
import { TraceIncomplete } from "./trace.ts";

export interface Birth {
  /** The host's ids. */
  parent: number;
  child: number;
  /** It is one more thread of its parent's process. */
  isThread: boolean;
}

interface Sighting {
  /** The position of the call, and the thread that made it. */
  at: number;
  thread: number;
  /** What puts it in the order of birth. */
  order: number;
  address: bigint | undefined;
}

type Start = Sighting & { isThread: boolean };

const STARTS = new Set(["clone", "clone3", "fork", "vfork"]);
/** From a thread's id to its list of locks, in glibc's record of the thread. */
const LIST_OFFSET = 16n;

/** Each birth, under the position of the first call that shows it. Throws TraceIncomplete. */
export async function readBirths(file: string): Promise<Map<number, Birth[]>> {
  const { starts, newcomers } = await readSightings(file);
  const pairs: [Start, Sighting][] = [];
  const others = { starts: [] as Start[], newcomers: [] as Sighting[] };
  const groups = new Map<bigint | undefined, typeof others>([[undefined, others]]);
  const groupAt = (address: bigint | undefined): typeof others => {
    const group = groups.get(address) ?? { starts: [], newcomers: [] };
    groups.set(address, group);
    return group;
  };
  for (const start of starts) groupAt(start.address).starts.push(start);
  for (const newcomer of newcomers) groupAt(newcomer.address).newcomers.push(newcomer);
  for (const group of groups.values()) {
    if (group === others || group.starts.length === group.newcomers.length) continue;
    others.starts = others.starts.concat(group.starts.splice(0));
    others.newcomers = others.newcomers.concat(group.newcomers.splice(0));
  }
  for (const group of groups.values()) {
    if (group.starts.length !== group.newcomers.length) throw new TraceIncomplete("a thread has no parent");
    const children = group.newcomers.sort(byOrder);
    for (const [index, start] of group.starts.sort(byOrder).entries()) {
      const child = children[index];
      if (child) pairs.push([start, child]);
    }
  }
  const births = new Map<number, Birth[]>();
  for (const [start, child] of pairs) {
    const at = Math.min(start.at, child.at);
    births.set(at, [
      ...(births.get(at) ?? []),
      { parent: start.thread, child: child.thread, isThread: start.isThread },
    ]);
  }
  return births;
}

const byOrder = (one: Sighting, other: Sighting): number => one.order - other.order;

async function readSightings(file: string): Promise<{ starts: Start[]; newcomers: Sighting[] }> {
  const starts: Start[] = [];
  const newcomers: Sighting[] = [];
  const alive = new Set<number>();
  const [onHost, inSandbox] = [unwrapping(), unwrapping()];
  await forEachCall(file, ({ thread, name, args, result }, at) => {
    if (at > 0 && !alive.has(thread)) {
      const address = name === "set_robust_list" ? /^0x\w+/.exec(args)?.[0] : undefined;
      newcomers.push({ at, thread, order: onHost(thread), address: address ? BigInt(address) : undefined });
    }
    if (name === "exit") alive.delete(thread);
    else alive.add(thread);
    if (!STARTS.has(name) || !/^\d/.test(result)) return;
    if (/CLONE_(?:NEWNS|NEWPID|UNTRACED)/.test(args)) throw new TraceIncomplete("a process has a view of its own");
    const id = /child_tid(?:ptr)?=(0x\w+)/.exec(args)?.[1];
    const address = id ? BigInt(id) + LIST_OFFSET : undefined;
    starts.push({ at, thread, order: inSandbox(Number(result)), address, isThread: args.includes("CLONE_THREAD") });
  });
  return { starts, newcomers };
}

/** Ids start again from the bottom once they reach the kernel's limit. This counts on instead. */
function unwrapping(): (id: number) => number {
  const limit = Number(readFileSync("/proc/sys/kernel/pid_max", "utf8"));
  let last: number | undefined;
  return (id) => {
    last = id + limit * Math.round(((last ?? id) - id) / limit);
    return last;
  };
}
