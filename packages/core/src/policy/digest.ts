import { digestOf } from "../digest.ts";
import type { PolicySections, StepPolicy } from "./schema.ts";

/**
 * The policy as digests cover it. Gates pin a policy's digest, so this form is fixed: it spells out
 * `tolerate_base_failures`, as true only under `version: 2`, although the version has no other effect.
 */
export function digestedForm(policy: PolicySections): PolicySections {
  const spelled = (step: StepPolicy): StepPolicy => ({
    ...step,
    tolerate_base_failures: step.tolerate_base_failures ?? (policy.version === 2 && step.report !== undefined),
  });
  const { test, steps } = policy;
  const named = Object.entries(steps ?? {}).map(([name, step]) => [name, spelled(step)]);
  return { ...policy, test: test && spelled(test), steps: steps && Object.fromEntries(named) };
}

export function digestOfPolicy(policy: PolicySections): string {
  return digestOf(digestedForm(policy));
}
