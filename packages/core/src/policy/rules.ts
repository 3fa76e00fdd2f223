import { DEFAULT_STRENGTH, type Policy } from "./schema.ts";

type Filled<Section> = { [Field in keyof Section]-?: Exclude<Section[Field], undefined> };

/** A policy with every default filled in. Checks read this, and never ask what the policy left out. */
export interface Rules extends Policy {
  merge: boolean;
  signoff: "ask" | "reject";
  signers: string[];
  reuse: boolean;
  submodules: boolean;
  lfs: boolean;
  workers: string[];
  strength: Filled<NonNullable<Policy["strength"]>>;
  paths: Filled<Policy["paths"]>;
}

const known = new WeakMap<Policy, Rules>();

/** The same policy gives the same object, so that its steps and globs are worked out once. */
export function rulesOf(policy: Policy): Rules {
  const { strength = DEFAULT_STRENGTH, paths } = policy;
  const rules = known.get(policy) ?? {
    ...policy,
    merge: policy.merge ?? true,
    signoff: policy.signoff ?? "ask",
    signers: policy.signers ?? [],
    reuse: policy.reuse ?? true,
    submodules: policy.submodules ?? true,
    lfs: policy.lfs ?? true,
    workers: policy.workers ?? [],
    strength: { ...strength, compare: strength.compare ?? true },
    paths: { ...paths, ask: paths.ask ?? [], unread: paths.unread ?? [] },
  };
  known.set(policy, rules);
  return rules;
}

/** A task may say for itself whether its change is merged into the base's tip, unless its tenant insists. */
export function mergesFirst(rules: Rules, { task, minimum_policy }: Merging): boolean {
  return task.kind !== "finding" && (minimum_policy?.merge || (task.merge ?? rules.merge));
}

interface Merging {
  task: { kind: string; merge?: boolean | undefined };
  minimum_policy?: Pick<Policy, "merge"> | undefined;
}
