import type { Decision } from "./decide.ts";
import { digestOf } from "./digest.ts";
import type { Manifest, SeriesStanding } from "./manifest.ts";
import { digestOfPolicy } from "./policy/digest.ts";
import { type Evidence, evidenceShape, type Report } from "./report.ts";

export function toManifest(report: Report, decision: Decision, series?: SeriesStanding): Manifest {
  const { id, tenant, submitter, task, subject, policy, policy_source, minimum_policy } = report;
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
    review,
    checks,
    policy,
    policy_digest,
    policy_source,
    ...(minimum_policy && { minimum_policy }),
    ...evidenceIn(report),
    ...(signoff && { signoff }),
    ...(series && { series }),
    verdict_digest: digestOf({ subject, policy_digest, review, outcome, codes }),
    run: { ...report.run, accepted_at: report.accepted_at },
  };
}

function evidenceIn(report: Report): Evidence {
  const parts = Object.entries(report).filter(([name, part]) => name in evidenceShape && part !== undefined);
  return { ...Object.fromEntries(parts), subject: report.subject, artifacts: report.artifacts };
}
