import { type Assignment, CHECKS, Fault, InputError, type Policy, type PolicySource, resolvePolicy } from "@veto/core";
import { LRUCache } from "lru-cache";
import type { CheckerOptions } from "./options.ts";

export interface AppliedPolicy {
  policy: Policy;
  policy_source: PolicySource;
}

/** The policy for a task, given the base's policy file if there is one. Throws a `policy_invalid` Fault. */
export type Policies = (assignment: Assignment, baseFile?: Buffer) => AppliedPolicy;

/** Equal requests get the same object, so that its validation and its globs are paid for once. */
export function createPolicies({ caps = {} }: Pick<CheckerOptions, "caps">): Policies {
  const known = new LRUCache<string, AppliedPolicy>({
    max: 256,
    maxSize: 2 ** 22,
    sizeCalculation: (_, key) => key.length,
  });
  return ({ task, minimum_policy: minimum }, baseFile) => {
    const key = JSON.stringify([task.policy, task.commands, minimum, baseFile?.toString("latin1")]);
    let applied = known.get(key);
    if (applied) return applied;
    try {
      const { policy, source } = resolvePolicy({ ...task, minimum }, baseFile);
      applied = { policy: capped(policy, caps), policy_source: source };
      assertDistinctNames(policy);
    } catch (error) {
      throw error instanceof InputError ? new Fault("policy_invalid", error.message) : error;
    }
    known.set(key, applied);
    return applied;
  };
}

function capped(policy: Policy, caps: NonNullable<CheckerOptions["caps"]>): Policy {
  const { limits, bootstrap, test, steps, services } = policy;
  const under = (name: keyof typeof caps, wanted: number): number => Math.min(wanted, caps[name] ?? wanted);
  const timed = <Rules extends { timeout_s: number }>(rules: Rules): Rules => ({
    ...rules,
    timeout_s: under("timeout_s", rules.timeout_s),
  });
  const allTimed = <Rules extends { timeout_s: number }>(named: Record<string, Rules>): Record<string, Rules> =>
    Object.fromEntries(Object.entries(named).map(([name, rules]) => [name, timed(rules)]));
  return {
    ...policy,
    limits: {
      memory_mb: under("memory_mb", limits.memory_mb),
      processes: under("processes", limits.processes),
      disk_mb: under("disk_mb", limits.disk_mb),
      log_mb: under("log_mb", limits.log_mb),
    },
    ...(bootstrap && { bootstrap: timed(bootstrap) }),
    ...(test && { test: timed(test) }),
    ...(steps && { steps: allTimed(steps) }),
    ...(services && { services: allTimed(services) }),
  };
}

/** A step is a check under its own name, and could otherwise pass for one of Veto's. */
function assertDistinctNames({ steps = {} }: Policy): void {
  const taken = [...CHECKS.map(({ name }) => name), "review", "merge"].find((name) => Object.hasOwn(steps, name));
  if (taken) throw new InputError(`policy: steps.${taken}: one of Veto's checks has that name; choose another`);
}
