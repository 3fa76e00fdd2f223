import { flakesToRecord, KINDS, type Kind, type Manifest, type Outcome, REASONS } from "@veto/core";
import { counter, seconds } from "@veto/fleet";
import type { Registry } from "prom-client";

const OF_CHANGES: Outcome[] = ["approved", "passed", "rejected", "inconclusive", "cancelled"];
const OF_FINDINGS: Outcome[] = ["reproduced", "not_reproduced", "inconclusive", "cancelled"];
const outcomesOf = (kind: Kind): Outcome[] => (kind === "finding" ? OF_FINDINGS : OF_CHANGES);

/** Returns the function that counts a finished review. */
export function createReviewCounter(registry: Registry): (manifest: Manifest) => void {
  const kinds = KINDS.map((kind) => ({ kind }));
  const outcomes = KINDS.flatMap((kind) => outcomesOf(kind).map((outcome) => ({ kind, outcome })));
  const codes = Object.entries(REASONS).map(([code, { owner }]) => ({ code, owner }));
  const reviews = counter(registry, "veto_reviews_total", "Manifests signed and stored.", outcomes);
  const reasons = counter(registry, "veto_reasons_total", "Reviews that gave a reason.", codes);
  const flaky = counter(registry, "veto_flaky_tests_total", "Tests that failed, and passed on a retry.");
  const recorded = counter(registry, "veto_flaky_tests_recorded_total", "Tests that were seen to flake on a base.");
  const duration = seconds(registry, "veto_review_duration_seconds", "Time from acceptance to the manifest.", kinds);

  return (manifest) => {
    const { kind, outcome, tests, step_tests = {}, warnings, run } = manifest;
    reviews.inc({ kind, outcome });
    const owners = new Map(manifest.reasons.map(({ code, owner }) => [code, owner]));
    for (const [code, owner] of owners) reasons.inc({ code, owner });
    const named = [tests, ...Object.values(step_tests)].reduce((sum, summary) => sum + (summary?.flaky.count ?? 0), 0);
    // Judged by exit code, a flaky suite has no names and counts as one.
    flaky.inc(named || Number(warnings.some(({ code }) => code === "tests_flaky")));
    recorded.inc(flakesToRecord(manifest).length);
    duration.observe({ kind }, Math.max(0, Date.now() - Date.parse(run.accepted_at)) / 1000);
  };
}
