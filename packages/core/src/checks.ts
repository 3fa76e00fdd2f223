import type { CheckRule } from "./demands.ts";
import { KINDS } from "./outcome.ts";
import type { Rules } from "./policy/rules.ts";
import { checkNameOf, runsTests, type Step, stepNamed, stepsOf } from "./policy/steps.ts";

type OnSteps = Required<Pick<CheckRule, "appliesTo" | "demandedBy" | "mayBeSkipped">> & { needs: "sandbox" };

/** For a check that builds on the runs of some steps, and holds them against the base. */
function onSteps(appliesTo: (step: Step, rules: Rules) => boolean): OnSteps {
  return {
    needs: "sandbox",
    appliesTo,
    demandedBy: (rules) => stepsOf(rules).some((step) => appliesTo(step, rules)),
    mayBeSkipped: (rules, { merge_base }) =>
      !merge_base || stepsOf(rules).every((step) => !appliesTo(step, rules) || step.when),
  };
}

/** Every check, in the order in which they run. This drives the worker, `decide` and the table in docs/reference/reasons.md. */
export const CHECKS = [
  {
    name: "bundle",
    needs: "task",
    kinds: ["bundle"],
    when: "the task is a [bundle](integrations.md#idkmesh)",
    reasons: ["digest_mismatch", "log_missing", "log_invalid", "evidence_unbound", "candidate_failed"],
  },
  {
    name: "patch",
    needs: "diff",
    when: "always",
    reasons: [
      "patch_expectation_unmet",
      "patch_empty",
      "patch_malformed",
      "patch_unsupported",
      "patch_too_large",
      "patch_does_not_apply",
    ],
  },
  { name: "paths", needs: "diff", when: "always", reasons: ["path_forbidden"] },
  {
    name: "integrates",
    needs: "repository",
    demandedBy: (_, task) => "integrates" in task && Boolean(task.integrates?.length),
    when: "the task has `integrates`",
    reasons: ["integration_missing"],
  },
  {
    name: "harness",
    needs: "repository",
    demandedBy: ({ test }) => test !== undefined,
    mayBeSkipped: (_, { merge_base }) => !merge_base,
    when: "`test` is set",
    reasons: ["signoff_required", "harness_changed"],
  },
  {
    name: "secrets",
    needs: "sandbox",
    kinds: KINDS,
    demandedBy: ({ bootstrap }) => Boolean(bootstrap?.secrets?.length),
    when: "`bootstrap.secrets` is set",
    reasons: ["secret_missing", "signoff_required"],
  },
  {
    name: "bootstrap",
    needs: "sandbox",
    kinds: KINDS,
    demandedBy: ({ bootstrap }) => bootstrap !== undefined,
    when: "`bootstrap` is set",
    reasons: ["bootstrap_failed", "limit_exceeded", "base_broken", "failure_unconfirmed", "registry_unreachable"],
  },
  {
    name: "reproduce",
    needs: "sandbox",
    kinds: ["finding"],
    when: "the task is a finding",
    reasons: ["symptom_mismatch", "reproducer_unusable"],
  },
  {
    name: "tests",
    needs: "sandbox",
    demandedBy: (rules, { kind }) => [
      ...stepsOf(rules).map(checkNameOf),
      ...(kind === "commit" && !rules.test ? ["tests"] : []),
    ],
    mayBeSkipped: (rules, _, name) => stepNamed(rules, name)?.when !== undefined,
    when: "`test` is set. Each of `steps` is a check like it, under its own name",
    reasons: [
      "tests_failed",
      "step_failed",
      "tests_timed_out",
      "limit_exceeded",
      "tests_missing",
      "report_invalid",
      "tests_unstable",
      "failure_unconfirmed",
      "base_broken",
    ],
  },
  {
    name: "coverage",
    needs: "sandbox",
    demandedBy: ({ coverage }) => coverage !== undefined,
    mayBeSkipped: ({ test }) => test?.when !== undefined,
    when: "`coverage` is set",
    reasons: ["coverage_low", "report_invalid", "base_broken"],
  },
  {
    name: "contract",
    ...onSteps(runsTests),
    when: "`test` is set",
    reasons: ["signoff_required", "tests_weakened", "tests_removed"],
  },
  {
    name: "prove",
    ...onSteps(({ prove }) => prove),
    when: "`test.prove` is set",
    reasons: ["tests_prove_nothing", "base_broken"],
  },
  {
    name: "canary",
    ...onSteps((step, { strength }) => strength.canary && runsTests(step)),
    when: "unless `strength.canary` is false",
    reasons: ["results_forged", "signoff_required"],
  },
  {
    name: "tricks",
    ...onSteps(runsTests),
    when: "`test` is set",
    reasons: ["signoff_required", "tests_weakened", "harness_changed"],
  },
  {
    name: "held_out",
    ...onSteps(({ held_out }) => held_out !== undefined),
    when: "`test.held_out` is set",
    reasons: ["held_out_failed", "base_broken", "tests_unstable", "failure_unconfirmed", "policy_invalid"],
  },
  {
    name: "compare",
    ...onSteps((step, { strength }) => strength.compare && runsTests(step)),
    when: "unless `strength.compare` is false",
    reasons: ["signoff_required", "change_unchecked", "tests_weakened"],
  },
  {
    name: "mutants",
    ...onSteps((step, { strength }) => strength.mutants > 0 && runsTests(step)),
    when: "unless `strength.mutants` is 0",
    reasons: ["signoff_required", "tests_prove_nothing"],
  },
  {
    name: "account",
    needs: "sandbox",
    when: "the review runs a step",
    reasons: ["signoff_required", "change_unchecked", "tests_prove_nothing", "tests_unstable"],
  },
] as const satisfies readonly CheckRule[];
