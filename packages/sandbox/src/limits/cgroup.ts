import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { join } from "node:path";
import { type Limits, messageOf } from "@veto/core";
import { attempt, unavailable } from "../fault.ts";
import { ceilingsOf, MB } from "./ceilings.ts";

export interface Cgroup {
  admit(pid: number): void;
  /** The limit that the kernel has had to enforce, if any. */
  exceeded(): "memory" | "processes" | undefined;
  remove(): Promise<void>;
}

/** Being able to write to a cgroup, as root always can, does not make it ours: only the operator's word does. */
export function delegatedCgroup(env: NodeJS.ProcessEnv): string | undefined {
  const parent = env.VETO_SANDBOX_CGROUP;
  if (!parent) return undefined;
  try {
    const offered = readFileSync(join(parent, "cgroup.controllers"), "utf8").split(/\s+/);
    const missing = ["memory", "pids"].filter((controller) => !offered.includes(controller));
    if (missing.length > 0) throw new Error(`it lacks the controller for ${missing.join(" and ")}`);
    writeFileSync(join(parent, "cgroup.subtree_control"), "+memory +pids");
    return parent;
  } catch (error) {
    throw unavailable(
      `VETO_SANDBOX_CGROUP must name a delegated cgroup v2 with no process of its own: ${messageOf(error)}`,
      error,
    );
  }
}

export function createCgroup(parent: string, name: string, limits: Limits): Cgroup {
  const file = (setting: string): string => join(parent, name, setting);
  const counted = (events: string, event: RegExp): boolean =>
    event.test(attempt(() => readFileSync(file(events), "utf8")) ?? "");
  return {
    admit: (pid) => {
      mkdirSync(file("."));
      writeFileSync(file("memory.max"), String(limits.memory_mb * MB));
      writeFileSync(file("pids.max"), String(ceilingsOf(limits, true).tasks));
      // Absent where the kernel does not account for swap.
      attempt(() => writeFileSync(file("memory.swap.max"), "0"));
      writeFileSync(file("cgroup.procs"), String(pid));
    },
    exceeded: () => {
      // `oom` counts this group's limit alone. `oom_kill` would count the host's shortage too.
      if (counted("memory.events", /^oom [1-9]/m)) return "memory";
      return counted("pids.events", /^max [1-9]/m) ? "processes" : undefined;
    },
    remove: () => rmdir(file(".")).catch(() => {}),
  };
}
