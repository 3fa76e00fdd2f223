import { readFileSync } from "node:fs";
import { attempt } from "../fault.ts";

/** How many processes the kernel has killed for want of memory since it booted. */
export function memoryKills(): number {
  const counters = attempt(() => readFileSync("/proc/vmstat", "latin1")) ?? "";
  return Number(/^oom_kill (\d+)$/m.exec(counters)?.[1] ?? 0);
}
