import type { Decision } from "./decide.ts";
import { digestOf } from "./digest.ts";
import type { Manifest, SeriesStanding } from "./manifest.ts";
import type { Policy } from "./policy.ts";
import type { Report } from "./report.ts";

export function toManifest(report: Report, decision: Decision, series?: SeriesStanding): Manifest {
  const {
    id,
    tenant,
    submitter,
    task,
    subject,
    policy,
    policy_source,
    artifacts,
    tests,
    step_tests,
    coverage,
    strength,
    reproduction,
  } = report;
  const { outcome, reasons, warnings, review, checks, signoff } = decision;
  const policy_digest = policy && digestOfPolicy(policy);
  const codes = [...new Set(reasons.map(({ code }) => code))].sort();
  return {
    schema: "veto.manifest.v1",
    id,
    status: "complete",
    kind: task.kind,
    outcome,
    tenant,
    submitter,
    task,
    reasons,
    warnings,
    subject,
    review,
    checks,
    policy,
    policy_digest,
    policy_source,
    artifacts,
    ...(tests && { tests }),
    ...(step_tests && { step_tests }),
    ...(strength && { strength }),
    ...(signoff && { signoff }),
    ...(coverage && { coverage }),
    ...(reproduction && { reproduction }),
    ...(series && { series }),
    verdict_digest: digestOf({ subject, policy_digest, review, outcome, codes }),
    run: { ...report.run, accepted_at: report.accepted_at },
  };
}

let lastPolicy = { json: "", digest: "" };

/** The reviews of a batch mostly share a policy, and its plain JSON costs a fraction of its canonical form. */
function digestOfPolicy(policy: Policy): string {
  const json = JSON.stringify(policy);
  if (json !== lastPolicy.json) lastPolicy = { json, digest: digestOf(policy) };
  return lastPolicy.digest;
}
