import { Fault, InputError, type Policy, type PolicyRequest, type PolicySource, resolvePolicy } from "@veto/core";
import { LRUCache } from "lru-cache";
import type { CheckerOptions } from "./contract.ts";

export interface AppliedPolicy {
  policy: Policy;
  policy_source: PolicySource;
}

/** The policy for a task, given the base's policy file if there is one. Throws a `policy_invalid` Fault. */
export type Policies = (task: PolicyRequest, baseFile?: Buffer) => AppliedPolicy;

/** Equal requests get the same object, so that its validation and its globs are paid for once. */
export function createPolicies({ caps = {} }: Pick<CheckerOptions, "caps">): Policies {
  const known = new LRUCache<string, AppliedPolicy>({
    max: 256,
    maxSize: 2 ** 22,
    sizeCalculation: (_, key) => key.length,
  });
  return (task, baseFile) => {
    const key = JSON.stringify([task.policy, task.commands, baseFile?.toString("latin1")]);
    let applied = known.get(key);
    if (applied) return applied;
    try {
      const { policy, source } = resolvePolicy(task, baseFile);
      applied = { policy: capped(policy, caps), policy_source: source };
    } catch (error) {
      throw error instanceof InputError ? new Fault("policy_invalid", error.message) : error;
    }
    known.set(key, applied);
    return applied;
  };
}

function capped(policy: Policy, caps: NonNullable<CheckerOptions["caps"]>): Policy {
  const { limits, bootstrap, test } = policy;
  const under = (name: keyof typeof caps, wanted: number): number => Math.min(wanted, caps[name] ?? wanted);
  return {
    ...policy,
    limits: {
      memory_mb: under("memory_mb", limits.memory_mb),
      processes: under("processes", limits.processes),
      disk_mb: under("disk_mb", limits.disk_mb),
      log_mb: under("log_mb", limits.log_mb),
    },
    ...(bootstrap && { bootstrap: { ...bootstrap, timeout_s: under("timeout_s", bootstrap.timeout_s) } }),
    ...(test && { test: { ...test, timeout_s: under("timeout_s", test.timeout_s) } }),
  };
}
