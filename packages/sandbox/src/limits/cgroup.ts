import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { join } from "node:path";
import { type Limits, messageOf } from "@veto/core";
import { unavailable } from "../fault.ts";
import { orUndefined, textOf } from "../if-present.ts";
import { hardLimitsOf, MB } from "./hard-limits.ts";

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
  return {
    admit: (pid) => {
      mkdirSync(file("."));
      writeFileSync(file("memory.max"), String(limits.memory_mb * MB));
      writeFileSync(file("pids.max"), String(hardLimitsOf(limits, true).tasks));
      // Absent where the kernel does not account for swap.
      orUndefined(() => writeFileSync(file("memory.swap.max"), "0"));
      writeFileSync(file("cgroup.procs"), String(pid));
    },
    exceeded: () => {
      // `oom` counts this group's limit alone. `oom_kill` would count the host's shortage too.
      if (/^oom [1-9]/m.test(textOf(file("memory.events")))) return "memory";
      return /^max [1-9]/m.test(textOf(file("pids.events"))) ? "processes" : undefined;
    },
    remove: () => rmdir(file(".")).catch(() => {}),
  };
}
