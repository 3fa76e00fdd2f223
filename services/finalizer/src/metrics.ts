import { KINDS, type Kind, type Manifest, type Outcome, REASONS } from "@veto/core";
import { DURATION_BUCKETS_S } from "@veto/fleet";
import { Counter, Histogram, type Registry } from "prom-client";

const OF_CHANGES: Outcome[] = ["approved", "passed", "rejected", "inconclusive", "cancelled"];
const OF_FINDINGS: Outcome[] = ["reproduced", "not_reproduced", "inconclusive", "cancelled"];
const outcomesOf = (kind: Kind): Outcome[] => (kind === "finding" ? OF_FINDINGS : OF_CHANGES);

/** Returns the function that counts a finished review. Every series starts at 0, so that `rate` sees its first step. */
export function createReviewCounter(registry: Registry): (manifest: Manifest) => void {
  const registers = [registry];
  const reviews = new Counter({
    name: "veto_reviews_total",
    help: "Manifests signed and stored.",
    labelNames: ["kind", "outcome"],
    registers,
  });
  const reasons = new Counter({
    name: "veto_reasons_total",
    help: "Reviews that gave a reason.",
    labelNames: ["code", "owner"],
    registers,
  });
  const flaky = new Counter({
    name: "veto_flaky_tests_total",
    help: "Tests that failed, and passed on a retry.",
    registers,
  });
  const duration = new Histogram({
    name: "veto_review_duration_seconds",
    help: "Time from a task's acceptance to its stored manifest.",
    labelNames: ["kind"],
    buckets: DURATION_BUCKETS_S,
    registers,
  });
  for (const kind of KINDS) {
    duration.zero({ kind });
    for (const outcome of outcomesOf(kind)) reviews.inc({ kind, outcome }, 0);
  }
  for (const [code, { owner }] of Object.entries(REASONS)) reasons.inc({ code, owner }, 0);

  return (manifest) => {
    const { kind, outcome, tests, warnings, run } = manifest;
    reviews.inc({ kind, outcome });
    for (const [code, owner] of new Map(manifest.reasons.map(({ code, owner }) => [code, owner])))
      reasons.inc({ code, owner });
    // Judged by exit code, a flaky suite has no names and counts as one.
    flaky.inc(tests?.flaky.count || Number(warnings.some(({ code }) => code === "tests_flaky")));
    duration.observe({ kind }, Math.max(0, Date.now() - Date.parse(run.accepted_at)) / 1000);
  };
}
